export const least = (...values: bigint[]): bigint => values.reduce((a, b) => (a < b ? a : b));
export const most = (...values: bigint[]): bigint => values.reduce((a, b) => (a > b ? a : b));
