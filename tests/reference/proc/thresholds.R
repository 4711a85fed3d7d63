# pROC's bootstrap intervals at one threshold, for the scores of reference.R. Rscript thresholds.R
suppressMessages(library(pROC))
set.seed(1)
data <- read.csv("scores.csv")
curve <- roc(data$y, data$smooth, levels = 0:1, direction = "<")
measures <- c("sensitivity", "specificity", "ppv", "npv")
found <- ci.coords(curve, 0.55, input = "threshold", ret = measures, progress = "none")
limits <- t(sapply(found[measures], function(each) c(low = each[1], high = each[3])))
write.csv(round(limits, 4), "thresholds.csv")
