/** Reports something that a test needs and lacks: loudly, or as a failure under CI=true. */
export function missing(notice: string): undefined {
  if (process.env.CI === 'true') throw new Error(notice);
  process.stderr.write(`SKIPPED: ${notice}\n`);
  return undefined;
}
