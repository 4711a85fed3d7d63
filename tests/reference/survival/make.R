# Invented cohorts, and what survival and riskRegression make of them. Run it in this folder.
library(survival)
library(riskRegression)
set.seed(17)
horizon <- 6

cohort <- function(name, count, digits, follow_up) {
  subject <- rep(seq_len(count / 2), each = 2)
  a <- round(rnorm(count), 3)
  b <- round(50 + 10 * rnorm(count) + 4 * a, 1)
  c <- rbinom(count, 1, 0.4)
  failure <- 10 * rexp(count) / exp(0.8 * a - 0.5 * c + rnorm(count / 2, sd = 0.7)[subject])
  end <- runif(count, 0, follow_up)
  score <- round(a + rnorm(count, sd = 0.5), digits + 1)
  data.frame(
    cohort = name, subject, a, b, c, score,
    time = round(pmin(failure, end), digits), event = as.integer(failure <= end),
    risk = round(plogis(score - 0.4), 8), group = (score > -0.5) + (score > 0.5)
  )
}
# "tied" has tied times, tied scores, times of zero, and events at the horizon itself.
data <- rbind(cohort("distinct", 80, 4, 30), cohort("tied", 120, 0, 14))

figures <- curves <- ratios <- NULL
for (name in unique(data$cohort)) {
  d <- data[data$cohort == name, ]
  harrell <- concordance(Surv(time, event) ~ score, d, reverse = TRUE)
  uno <- concordance(Surv(time, event) ~ score, d, reverse = TRUE, timewt = "n/G2")
  scored <- Score(list(model = d$risk), Hist(time, event) ~ 1, d, times = horizon, se.fit = FALSE)
  null <- coxph(Surv(time, event) ~ 1, d, ties = "breslow")
  data[data$cohort == name, "martingale"] <- residuals(null)
  figures <- rbind(figures, data.frame(
    cohort = name, horizon, harrell_c = harrell$concordance, harrell_variance = harrell$var,
    uno_c = uno$concordance, auc = scored$AUC$score$AUC,
    null_brier = scored$Brier$score$Brier[1], brier = scored$Brier$score$Brier[2]
  ))
  for (group in 0:2) {
    members <- split(d, d$group)[[group + 1]]
    fit <- survfit(Surv(time, event) ~ 1, members, conf.type = "log-log")
    curves <- rbind(curves, data.frame(
      cohort = name, group, time = fit$time, survival = fit$surv, low = fit$lower,
      high = fit$upper, at_risk = fit$n.risk, censored = fit$n.censor,
      median = unname(summary(fit)$table["median"])
    ))
  }
  for (terms in c("a", "b", "c", "a + b + c")) {
    fit <- coxph(as.formula(paste("Surv(time, event) ~", terms)), d, cluster = subject)
    ratios <- rbind(ratios, data.frame(
      cohort = name, model = if (nchar(terms) > 1) "panel" else "univariable",
      term = names(coef(fit)), coefficient = coef(fit),
      error = sqrt(diag(fit$naive.var)), robust_error = sqrt(diag(fit$var))
    ))
  }
}
for (table in c("data", "figures", "curves", "ratios")) {
  write.csv(get(table), paste0(table, ".csv"), row.names = FALSE, quote = FALSE)
}
