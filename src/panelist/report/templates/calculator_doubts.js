// Whether the model can judge one sample: study/model/drift.py and reference.py, for a single row.
const fmax = (a, b) => (Number.isNaN(a) ? b : Number.isNaN(b) ? a : Math.max(a, b));
const fmin = (a, b) => -fmax(-a, -b);
const OTHER_UNITS = [(x) => x / 1000, (x) => x * 1000, (x) => 2 ** x, Math.exp, (x) => 10 ** x, Math.log2, Math.log10];

// How far a value lies outside the study's range, in such ranges.
function distanceOf(value, { least, most, smallest, middle, isCoded }) {
  if (!Number.isFinite(value)) return 0;
  const size = Math.abs(value) || NaN, largest = fmax(-least, most);
  const linear = Math.max(least - value, value - most) / (most - least);
  const floor = least * most === 0 ? Math.LN10 : 0;
  const above = Math.log(size / largest) / fmax(2 * Math.log(largest / middle), floor);
  const isNextCode = isCoded && value === least - 1;
  const below = isNextCode ? NaN : Math.log(smallest / size) / fmax(Math.log(largest / smallest), floor);
  const hasOtherSign = (least >= 0 && value < 0) || (most <= 0 && value > 0);
  const kinder = size > largest && !hasOtherSign ? fmin(linear, above) : linear;
  return fmax(fmax(kinder, least * most < 0 ? Math.min(below, 0.9) : below), 0.5 * hasOtherSign);
}

// Outside the range in most columns at once, though perhaps far in none.
function isAstray(cells) {
  const telling = cells.filter((cell) =>
    Number.isFinite(cell.value) && Number.isFinite(cell.least) && cell.reliance > 0 && (cell.value !== 0 || cell.distance > 0));
  const mean = (of) => sum(telling.map((cell) => cell.reliance * of(cell))) / sum(telling.map((cell) => cell.reliance));
  const isOutside = (cell) => cell.distance > 0;
  if (cells.filter(isOutside).length < 2 || !(mean(isOutside) > 0.5)) return false;
  const distance = mean((cell) => Math.min(cell.distance, constants.far));
  const given = telling.filter((cell) => cell.value !== 0);
  const explains = (undo) =>
    given.filter((cell) => Number.isFinite(undo(cell.value)) && !distanceOf(undo(cell.value), cell)).length / given.length >= 0.8;
  return distance > constants.farTogether || (distance > constants.farIfExplained && OTHER_UNITS.some(explains));
}

function looksLogged(cells) {
  const telling = cells.filter((cell) =>
    cell.least > 0 && cell.reliance > 0 && !cell.isCoded && Number.isFinite(cell.value) && cell.value > 0);
  const evidence = (unit) => sum(telling.map(({ value, least, middle, most }) => {
    const low = Math.log(least), high = Math.log(most), centre = Math.min(Math.log(middle), (low + high) / 2);
    // Student's t with five degrees of freedom, less the constant that cancels.
    const density = (x) => -3 * Math.log1p((((x - centre) * constants.sdsInARange) / (high - low)) ** 2 / 5);
    return density(value * unit) + Math.log(unit) - density(Math.log(value)) + Math.log(value);
  }));
  return [Math.LN2, 1, Math.LN10].some((unit) => evidence(unit) > Math.log(constants.convincing));
}

function isSwayed(model, cells) {
  const far = cells.filter((cell) => cell.isFar);
  if (!far.length) return false;
  // Without the study's samples, there is no telling what would stand in for a far value.
  if (model.fillsFromSamples || sum(far.map((cell) => cell.reliance)) >= constants.important) return true;
  const given = predictionOf(model, cells.map((cell) => cell.value)).standing;
  const without = predictionOf(model, cells.map((cell) => (cell.isFar ? NaN : cell.value))).standing;
  return !given.every((each, at) => Math.abs(each - without[at]) < constants.important);
}

function doubtsAbout(model, values) {
  const cells = model.columns.map((column, at) =>
    ({ ...column, value: values[at], distance: column.reliance > 0 ? distanceOf(values[at], column) : 0 }));
  const astray = isAstray(cells), logged = looksLogged(cells);
  for (const cell of cells) {
    cell.isFar = cell.distance > constants.far || (astray && cell.distance > 0)
      || (logged && cell.reliance > 0 && cell.least > 0 && Number.isFinite(cell.value));
  }
  const isGap = (cell) => Number.isNaN(cell.value);
  const gaps = cells.filter(isGap), markers = cells.filter((cell) => !cell.isCovariate);
  const lacked = sum(gaps.map((cell) => cell.reliance));
  return {
    gaps,
    lacked,
    far: cells.filter((cell) => cell.isFar),
    outside: cells.filter((cell) => cell.distance > constants.doubtful && !cell.isFar),
    isLacking: lacked > model.gapLimit + 1e-9 || (markers.length > 0 && markers.every(isGap)),
    isMisled: astray || logged || isSwayed(model, cells),
  };
}
