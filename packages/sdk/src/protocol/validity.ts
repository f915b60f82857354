// An issuer that allows a shorter validity says so in the reason of its refusal, where a wallet
// that does not look for it still reads a sentence.

const LIMIT = /It can be valid until (\d{4}-\d\d-\d\d) at most\.$/;

export function validityLimit(day: string): string {
  return `It can be valid until ${day} at most.`;
}

/** The latest expiry that a refusal allows, in Unix seconds, if it names one. */
export function expiryAllowedBy(reason: string): number | undefined {
  return endOfDay(LIMIT.exec(reason)?.[1]);
}

/** The last second of a day in UTC, if `day` is one of the calendar, written `YYYY-MM-DD`. */
export function endOfDay(day: unknown): number | undefined {
  const end = typeof day === 'string' ? new Date(`${day}T23:59:59Z`) : undefined;
  return end && end.toJSON()?.slice(0, 10) === day ? end.getTime() / 1000 : undefined;
}
