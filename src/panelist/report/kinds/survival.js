// The calculator's prediction from a model's scores, and the lines that show it.
function calibrated([score], { centre, slope, hazard, other_hazards, cuts }) {
  const relative = Math.exp(Math.min(slope * (score - centre), 300));
  const risks = [hazard, ...other_hazards].map((each) => -Math.expm1(-each * relative));
  return { risk: risks[0], risks, group: (score >= cuts[0]) + (score > cuts[1]), standing: [risks[0]] };
}

const answerOf = ({ time, calibration: { horizon, other_horizons, start } }, own) => [
  ...[horizon, ...other_horizons].map((each, at) => line(`Risk of the event by ${time} = ${each}: `, figure(own.risks[at], percent))),
  line("Risk group: ", call(constants.riskGroups[own.group])),
  line("The groups are thirds of the study's samples.", start ? ` Risks count from ${time} = ${start}.` : ""),
];
