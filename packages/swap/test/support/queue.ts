import pLimit from 'p-limit';

/** Gives a wrapper under which all calls run one after another. */
export function newQueue() {
  const queue = pLimit(1);
  return (work) =>
    (...args) =>
      queue(work, ...args);
}
