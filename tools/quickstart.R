# Installs twofold, and asks both questions of New York's ozone readings.

source("tools/install.R")
install_dependencies("Imports")
install_twofold()
library(twofold)

cat("\n")
explain_model(
  log(Ozone) ~ Temp + Wind + Solar.R,
  airquality,
  focus = "Wind",
  units = c(Wind = "mph")
)

cat("\n")
compare_predictions(
  list(
    temperature = Ozone ~ Temp,
    weather = Ozone ~ Temp + Wind + Solar.R,
    curved = Ozone ~ poly(Temp, 2) + poly(Wind, 2) + Solar.R
  ),
  airquality,
  seed = 1
)
