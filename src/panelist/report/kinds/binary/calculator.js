// The calculator's prediction from a model's scores, and the lines that show it.
function calibrated([score], { slope, intercept, threshold, neutral }) {
  const logOdds = slope * score + intercept, probability = 1 / (1 + Math.exp(-logOdds));
  const margin = Number.isNaN(threshold) ? score - neutral : logOdds - Math.log(threshold / (1 - threshold));
  return { probability, call: Number(margin > 0), standing: [probability] };
}

const answerOf = ({ classes, calibration, prevalence }, own) => [
  line(`Probability of ${classes[1]}: `, figure(own.probability, percent)),
  line("Call: ", call(classes[own.call])),
  line(Number.isNaN(calibration.threshold) ? "" : `The call is ${classes[1]} above ${percent(calibration.threshold)}. `,
    `The probability presumes that ${rounded(100 * prevalence)}% of those tested are ${classes[1]}.`),
];
