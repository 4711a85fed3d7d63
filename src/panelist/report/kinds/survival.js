// The calculator's prediction from a model's scores, and the lines that show it.
function calibrated([score], { centre, slope, hazard, cuts }) {
  const risk = -Math.expm1(-hazard * Math.exp(Math.min(slope * (score - centre), 300)));
  return { risk, group: (score >= cuts[0]) + (score > cuts[1]), standing: [risk] };
}

const answerOf = ({ time, calibration }, own) => [
  line(`Risk of the event by ${time} = ${calibration.horizon}: `, figure(own.risk, percent)),
  line("Risk group: ", call(constants.riskGroups[own.group])),
  line("The groups are thirds of the study's samples."),
];
