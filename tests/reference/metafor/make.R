# Random-effects summaries of made-up cohorts. Run in this folder: Rscript make.R
library(metafor)
set.seed(1)
effects <- do.call(rbind, Map(function(set, count, tau) {
  variance <- round(runif(count, 0.02, 0.3), 4)
  data.frame(set, effect = round(rnorm(count, 1.2, sqrt(variance + tau^2)), 4), variance)
}, 1:4, c(3, 4, 6, 10), c(0.8, 0, 0.5, 0.3)))
pooled <- t(sapply(split(effects, effects$set), function(own) {
  fit <- rma(own$effect, own$variance, test = "adhoc", control = list(threshold = 1e-10))
  fit$tau2 <- max(fit$tau2, rma(own$effect, own$variance, method = "SJ")$tau2)
  with(unclass(predict(fit)), c(pred, ci.lb, ci.ub, pi.lb, pi.ub))
}))
write.csv(effects, "effects.csv", row.names = FALSE)
write.csv(pooled, "pooled.csv", row.names = FALSE)
