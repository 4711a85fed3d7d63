# Made-up samples, and R's figures for formulas that are fixed in advance. Run it in this folder.
library(pROC)
library(survival)
set.seed(1)
n <- 240
d <- data.frame(
  sample = sprintf("P%03d", 1:n), crp = round(rnorm(n, 5, 2), 1), age = round(rnorm(n, 60, 9)),
  smoker = sample(c("never", "former", "current"), n, TRUE), grade = sample(1:3, n, TRUE),
  psa = round(rlnorm(n), 2)
)
d$score <- with(d, -4.4 + 0.41 * crp + 0.0317 * age + 0.8 * (smoker == "current") + 0.5 * (grade == 3))
d$status <- ifelse(runif(n) < plogis(0.3 + 0.8 * d$score + 0.2 * d$psa), "case", "control")
d$level <- round(d$score + rnorm(n), 2)
time <- rexp(n, 0.03 * exp(0.8 * d$score))
end <- runif(n, 10, 90)
d$months <- round(pmin(time, end), 3)
d$died <- as.integer(time <= end)
d$crp[1:6] <- d$score[1:6] <- NA
d$points <- with(d, 2 * (smoker == "current") + 1 * (smoker == "former") + grade)
write.csv(d, "data.csv", row.names = FALSE, na = "")

area <- function(y, x) as.numeric(auc(y, x, levels = c(0, 1), direction = "<"))
by_points <- area(1 * (d$status == "case"), d$points)
d <- d[!is.na(d$score), ]
y <- as.integer(d$status == "case")
p <- plogis(d$score)
line <- coef(glm(y ~ d$score, binomial))
figures <- c(
  auc = area(y, d$score), brier = mean((y - p)^2),
  sensitivity = mean(p[y == 1] > 0.5), specificity = mean(p[y == 0] <= 0.5),
  calibration_intercept = line[[1]], calibration_slope = line[[2]],
  gain = area(y, d$score) - area(y, d$psa),
  auc_of_smokers = with(d[d$smoker == "current", ], area(1 * (status == "case"), score)),
  auc_of_points = by_points,
  rmse = sqrt(mean((d$level - d$score)^2)), slope = coef(lm(level ~ score, d))[[2]],
  concordance = concordance(Surv(months, died) ~ score, d, reverse = TRUE)$concordance,
  cox_slope = coef(coxph(Surv(months, died) ~ score, d))[[1]],
  predicted_risk = mean(1 - 0.5^exp(d$score)),
  observed_risk = 1 - summary(survfit(Surv(months, died) ~ 1, d), times = 24)$surv
)
write.csv(data.frame(figure = names(figures), value = figures), "figures.csv", row.names = FALSE)
