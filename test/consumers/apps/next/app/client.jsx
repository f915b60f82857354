'use client';

import { useEffect, useState } from 'react';

import { roundTrip } from '../../page/src/round-trip.mjs';

export function Client({ stored }) {
  const [outcome, setOutcome] = useState();
  useEffect(() => void roundTrip(stored).then(setOutcome), [stored]);
  return outcome && <output>{outcome}</output>;
}
