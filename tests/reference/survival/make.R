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

# Competing events (event 2), late entry, or both.
library(cmprsk)
library(prodlim)
set.seed(18)
follow_up <- function(name, count, digits, competes, enters) {
  a <- round(rnorm(count), 3)
  b <- round(rnorm(count) + 0.4 * a, 3)
  own <- 10 * rexp(count) / exp(0.8 * a)
  other <- if (competes) 12 * rexp(count) / exp(0.7 * b) else Inf
  end <- runif(count, 2, 16)
  entry <- round(enters * pmax(runif(count, -2, 7), 0), digits)
  d <- data.frame(
    cohort = name, a, b, entry, time = round(pmin(own, other, end), digits) + 10^-digits,
    event = ifelse(end < pmin(own, other), 0, 1 + (other < own)),
    risk = round(plogis(0.7 * a - 0.3 * b - 0.6), 3)
  )
  d$time <- round(d$time, digits)
  d[d$entry < d$time, ]
}
data <- rbind(
  follow_up("competing", 120, 4, TRUE, FALSE), follow_up("competing, tied", 150, 0, TRUE, FALSE),
  follow_up("late", 160, 4, FALSE, TRUE), follow_up("both, tied", 200, 0, TRUE, TRUE)
)

figures <- curves <- NULL
for (name in unique(data$cohort)) {
  own <- data$cohort == name
  d <- data[own, ]
  d$id <- seq_len(nrow(d))
  d$state <- factor(d$event, 0:2)
  is_late <- any(d$entry > 0)
  fit <- coxph(Surv(entry, time, event == 1) ~ a + b, d)
  robust <- coxph(Surv(entry, time, event == 1) ~ a + b, d, cluster = (id + 1) %/% 2)
  harrell <- concordance(Surv(entry, time, event == 1) ~ a, d, reverse = TRUE)
  null <- coxph(Surv(entry, time, event == 1) ~ 1, d, ties = "breslow")
  data[own, "martingale"] <- residuals(null)
  incidence <- survfit(Surv(entry, time, state) ~ 1, d, id = id)
  at <- summary(incidence, times = horizon)
  followed <- survfit(Surv(time - entry, event == 0) ~ 1, d)
  row <- data.frame(
    cohort = name, a = coef(fit)[1], b = coef(fit)[2], error = sqrt(fit$var[1, 1]),
    robust_error = sqrt(robust$var[1, 1]), harrell_c = harrell$concordance,
    zph_a = cox.zph(fit)$table[1, 3], zph_b = cox.zph(fit)$table[2, 3],
    zph = cox.zph(fit)$table[3, 3], observed = at$pstate[2], observed_error = at$std.err[2],
    median_follow_up = unname(summary(followed)$table["median"]),
    auc = NA, brier = NA, null_brier = NA, wolbers_c = NA, net_benefit = NA,
    slope = NA, intercept = NA
  )
  # Each cause's Breslow hazard for a fixed score, and the risks that follow from both.
  steps <- sapply(1:2, function(k) {
    d$fixed <- if (k == 1) 0.8 * d$a else 0.5 * d$b
    d$failed <- d$event == k
    if (!any(d$failed)) return(0 * at$time)
    model <- coxph(Surv(entry, time, failed) ~ fixed, d, ties = "breslow", init = 1, iter.max = 0)
    summary(survfit(model, data.frame(fixed = 0)), times = horizon)$cumhaz
  })
  row$hazard <- steps[1]
  if (is_late) {
    shown <- incidence$n.event[, 2] > 0
    curves <- rbind(curves, data.frame(
      cohort = name, time = incidence$time[shown], risk = incidence$pstate[shown, 2], error = NA
    ))
  } else {
    times <- sort(unique(d$time))
    curves <- rbind(curves, data.frame(
      cohort = name, time = times, risk = timepoints(cuminc(d$time, d$event), times)$est[1, ],
      error = incidence$std.err[, 2]
    ))
    scored <- Score(list(d$risk), Hist(time, event) ~ 1, d, times = horizon, cause = 1, se.fit = FALSE)
    row$auc <- scored$AUC$score$AUC
    row[c("null_brier", "brier")] <- scored$Brier$score$Brier
    # Wolbers' C and the net benefit, pair by pair from prodlim's chance of being followed.
    censoring <- prodlim(Hist(time, event > 0) ~ 1, d, reverse = TRUE)
    G <- function(t) predict(censoring, times = t)
    before <- sapply(d$time - 1e-7, G)
    is_case <- d$event == 1 & d$time <= horizon
    weights <- outer(d$id, d$id, function(i, j) is_case[i] / before[i] * ifelse(
      d$time[j] > d$time[i] | (d$time[j] == d$time[i] & d$event[j] != 1), 1 / before[i],
      (d$event[j] == 2) / before[j]
    ))
    row$wolbers_c <- sum(weights * (1 + sign(outer(d$risk, d$risk, "-"))) / 2) / sum(weights)
    known <- ifelse(d$time > horizon, 1 / G(horizon), (d$event > 0) / before)
    row$net_benefit <- mean(known * (d$risk >= 0.3) * ifelse(is_case, 1, -0.3 / 0.7))
    pseudo_values <- pseudo(survfit(Surv(time, state) ~ 1, d), times = horizon)[, 2]
    line <- function(formula, start) coef(glm(
      formula, gaussian(make.link("cloglog")), data.frame(y = pseudo_values, x = log(-log(1 - d$risk))),
      start = start, mustart = d$risk, control = list(epsilon = 1e-15, maxit = 200)
    ))
    row$slope <- line(y ~ x, c(0, 1))[2]
    row$intercept <- line(y ~ offset(x), 0)
  }
  if (any(d$event == 2)) {
    model <- coxph(
      list(Surv(entry, time, state) ~ 1, 1:2 ~ a, 1:3 ~ b), d, id = id,
      ties = "breslow", init = c(0.8, 0.5), iter.max = 0
    )
    predicted <- survfit(model, d[1:5, c("a", "b")], stype = 2, ctype = 1)
    states <- predicted$pstate[sum(predicted$time <= horizon), , ]
    data[which(own)[1:5], c("incidence", "competing_incidence")] <- states[, 2:3]
  }
  figures <- rbind(figures, row)
}
for (table in c("data", "figures", "curves")) {
  write.csv(get(table), paste0("clinical_", table, ".csv"), row.names = FALSE, na = "")
}
