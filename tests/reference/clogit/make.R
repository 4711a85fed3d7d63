# Invented matched studies, and what survival's clogit makes of them. Run it in this folder.
library(survival)
set.seed(23)

study <- function(name, sets, cases, controls, gaps = 0) {
  cases <- cases[sample.int(length(cases), sets, TRUE)]
  sizes <- cases + controls[sample.int(length(controls), sets, TRUE)]
  set <- rep(seq_len(sets), sizes)
  case <- as.integer(sequence(sizes) <= cases[set])
  a <- round(rnorm(sets, sd = 2)[set] + rnorm(length(set)) + 0.8 * case, 2)
  b <- round(50 + 3 * a + rnorm(length(set), sd = 8) - 5 * case)
  c <- rbinom(length(set), 1, 0.3 + 0.25 * case)
  b[sample(length(set), gaps)] <- NA
  data.frame(study = name, set, case, a, b, c)[sample(length(set)), ]
}
data <- rbind(
  study("pairs", 45, 1, 1), study("uneven", 35, 1, 1:5, gaps = 9), study("several", 25, 1:3, 1:4)
)

ratios <- figures <- NULL
for (name in unique(data$study)) {
  d <- data[data$study == name, ]
  for (terms in c("a", "b", "c", "a + b + c")) {
    fit <- clogit(as.formula(paste("case ~", terms, "+ strata(set)")), d, method = "exact")
    found <- summary(fit)$coefficients
    ratios <- rbind(ratios, data.frame(
      study = name, model = if (nchar(terms) > 1) "panel" else "univariable",
      term = rownames(found), coefficient = found[, 1], error = found[, 3], p = found[, 5]
    ))
  }
  for (term in c("a", "b", "c")) {
    found <- concordance(as.formula(paste("case ~", term, "+ strata(set)")), d)
    figures <- rbind(figures, data.frame(study = name, term, concordance = found$concordance))
  }
}
for (table in c("data", "ratios", "figures")) {
  write.csv(get(table), paste0(table, ".csv"), row.names = FALSE, quote = FALSE)
}
