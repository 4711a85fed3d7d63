// The calculator's prediction from a model's two scores, and the lines that show it.
function calibrated(scores, { centres, slopes, steps, reach, cuts }) {
  const relative = scores.map((score, at) => Math.exp(Math.min(slopes[at] * (score - centres[at]), 300)));
  let hazard = 0, ended = 0, incidence = 0;
  const course = steps.map((step) => {
    const own = step[0] * relative[0], both = own + step[1] * relative[1], before = ended;
    ended = -Math.expm1(-(hazard += both));
    incidence += both ? ((ended - before) * own) / both : 0;
    return [incidence, Math.max(ended - incidence, 0)];
  });
  const [risk, competing] = course[reach[0] - 1], risks = reach.map((count) => course[count - 1][0]);
  // The margin keeps a risk that lies on a cut in its group, however it was rounded.
  return { risk, risks, competing, group: (risk >= cuts[0] - 1e-12) + (risk > cuts[1] + 1e-12), standing: [risk] };
}

const answerOf = ({ time, calibration: { horizon, other_horizons, start } }, own) => [
  ...[horizon, ...other_horizons].map((each, at) => line(`Risk of the event by ${time} = ${each}: `, figure(own.risks[at], percent))),
  line(`Risk that the competing event comes first, by ${time} = ${horizon}: `, figure(own.competing, percent)),
  line("Risk group: ", call(constants.riskGroups[own.group])),
  line("The groups are thirds of the study's samples.", start ? ` Risks count from ${time} = ${start}.` : ""),
];
