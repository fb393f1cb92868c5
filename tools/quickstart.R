# Installs twofold, and asks both questions of New York's ozone readings.

source("tools/install.R")
install_dependencies(dependencies("Imports"))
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
    log = log(Ozone) ~ Temp + Wind + Solar.R
  ),
  airquality,
  seed = 1
)
