# Time: its order, and blocks of it that are nearly independent.

# 1 for the earliest of the distinct times, 2 for the next, and so on.
rank_times <- function(time) {
  if (!is.null(time)) rank_values(as.vector(unclass(time)))
}

# The distinct times as numbers, from the earliest.
sorted_times <- function(time) sort.int(distinct(as.vector(unclass(time))))

# The median gap between those.
usual_step <- function(time) stats::median(diff(as.double(sorted_times(time))))

# The correlation of a series with its last value, but at least 0.
persistence <- function(series) {
  series <- series - mean(series)
  max(
    sum(series[-1] * series[-length(series)]) / sum(series^2),
    0,
    na.rm = TRUE
  )
}

BLOCKS <- c(least = 4, most = 30)

# Numbers each of n times by its block. Neighbouring blocks share a little,
# which costs 2 rho / (1 - rho^2) / length of the variance of an AR(1) series.
# Blocks are long enough to hold that under a tenth, as far as there are times.
block_times <- function(n, rho = 0) {
  count <- min(sqrt(n), BLOCKS[["most"]], n * (1 - rho^2) / (20 * rho))
  count <- min(max(floor(count), BLOCKS[["least"]]), n)
  as.integer(ceiling(seq_len(n) * count / n))
}
