// Whether the model can judge one sample, by looking its values up in the model's limits.
const isBeyond = (value, { low, high, faint }) =>
  Number.isFinite(value) && (value < low || value > high || (value !== 0 && Math.abs(value) < faint));
const pointsOf = (value, { edges, points }) =>
  (Number.isFinite(value) && points[edges.filter((edge) => edge <= value).length]) || [];

function isSwayed(model, cells) {
  const far = cells.filter((cell) => cell.isFar);
  if (!far.length) return false;
  // Without the study's samples, there is no telling what would stand in for a far value.
  if (model.fillsFromSamples || sum(far.map((cell) => cell.reliance)) >= constants.important) return true;
  const given = predictionOf(model, cells.map((cell) => cell.value)).standing;
  const without = predictionOf(model, cells.map((cell) => (cell.isFar ? NaN : cell.value))).standing;
  return !given.every((each, at) => Math.abs(each - without[at]) < constants.important);
}

function doubtsAbout(model, typed, values) {
  const cells = model.columns.map((column, at) => ({ ...column, value: values[at], points: pointsOf(values[at], column) }));
  const witnesses = constants.needed.flatMap((needed, sign) => {
    const speakFor = cells.filter((cell) => cell.points[sign] > 0);
    const total = sum(cells.map((cell) => cell.points[sign] ?? 0));
    return total > needed && speakFor.length >= constants.fewestWitnesses ? speakFor : [];
  });
  for (const cell of cells) cell.isFar = isBeyond(cell.value, cell.far) || witnesses.includes(cell);
  const standIns = cells.filter((cell, at) =>
    (Number.isFinite(typed[at]) ? cell.isAmount && typed[at] < 0 : cell.isNeeded && Number.isNaN(typed[at])));
  const isGap = (cell) => Number.isNaN(cell.value) || standIns.includes(cell);
  const gaps = cells.filter(isGap), markers = cells.filter((cell) => !cell.isCovariate);
  const lacked = sum(gaps.map((cell) => cell.reliance));
  return {
    gaps,
    gapsMatter: lacked >= constants.important || standIns.length > 0,
    far: cells.filter((cell) => cell.isFar),
    outside: cells.filter((cell) => isBeyond(cell.value, cell.doubtful) && !cell.isFar),
    isLacking: lacked > model.gapLimit + 1e-9 || (markers.length > 0 && markers.every(isGap)),
    isMisled: witnesses.length > 0 || isSwayed(model, cells),
  };
}
