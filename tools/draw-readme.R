# Draws the README's picture.

library(twofold)

comparison <- compare_predictions(
  list(
    temperature = Ozone ~ Temp,
    weather = Ozone ~ Temp + Wind + Solar.R,
    log = log(Ozone) ~ Temp + Wind + Solar.R
  ),
  airquality,
  seed = 1
)
picture <- plot(comparison, "predictions")
ggplot2::ggsave(
  "man/figures/README.png",
  picture,
  width = 7,
  height = 2.9,
  dpi = 110
)
