# pROC's AUCs, DeLong variances and intervals for tests/validation. Run here: Rscript reference.R
suppressMessages(library(pROC))
set.seed(1)
y <- rep(0:1, c(110, 50))
smooth <- round(rnorm(160) + 1.1 * y, 3)
tied <- round(0.6 * smooth + rnorm(160))
reversed <- round(rnorm(160) - 0.5 * y, 1)
scores <- data.frame(smooth, tied, reversed)
curves <- lapply(scores, function(score) roc(y, score, levels = 0:1, direction = "<"))
figures <- t(sapply(curves, function(curve) c(
  auc = auc(curve), low = ci.auc(curve)[1], high = ci.auc(curve)[3], variance = var(curve),
  covariance_with_smooth = cov(curve, curves$smooth, method = "delong"),
  unlist(coords(curve, 0.55, input = "threshold", ret = c("sensitivity", "specificity", "ppv", "npv")))
)))
write.csv(data.frame(y, scores), "scores.csv", row.names = FALSE)
write.csv(figures, "figures.csv")
