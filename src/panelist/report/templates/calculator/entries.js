// What a typed entry means. A gap is NaN, and a value beyond an unstated limit is infinite.
const compact = (text) => text.replaceAll(" ", "");

function numberOf(text, column) {
  const value = Number(text.replace(",", "."));
  if (!/^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/.test(text) || !Number.isFinite(value)) {
    return { problem: "is not a number; type one without its unit, or leave the field empty" };
  }
  if (!/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) return { value };
  // The comma of 1,234 may also set off thousands. The study's range tells, if only one fits it.
  const readings = [Number(text.replace(",", "")), value];
  const fitting = readings.filter((each) => column.isRatio || !isBeyond(each, column.doubtful));
  if (fitting.length === 1) return { value: fitting[0], wasAmbiguous: true };
  return { problem: `could be ${readings.join(" or ")}; type one of those` };
}

function entryOf(typed, column) {
  // NFKC alone would read 10³ as 103.
  const text = typed.replace(/[⁰¹²³⁴-⁹]+/g, "^$&").normalize("NFKC").trim().toLowerCase().replace(/[−–]/g, "-");
  const number = numberOf(text, column);
  if (text && column.gapCodes.some((code) => code.toLowerCase() === text || Number(code || NaN) === number.value)) {
    return { value: NaN, isGapCode: true };
  }
  const word = constants.words.find(([each]) => compact(each) === compact(text));
  if (word) return { value: Number(word[1]), isBound: !Number.isNaN(Number(word[1])) };
  const [bound, step] = constants.bounds.find(([each]) => text.startsWith(each)) ?? [];
  if (!bound) return number;
  const limit = numberOf(text.slice(bound.length).trim(), column);
  if (limit.problem) return limit;
  return { value: limit.value ? limit.value + step * Math.abs(limit.value) : step * Infinity, isBound: true };
}
