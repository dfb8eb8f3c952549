export type ReadinessVerdict =
  | { outcome: 'done' | 'failed'; reason: string }
  | { outcome: 'waiting'; reason: string; wakeAt?: number };
