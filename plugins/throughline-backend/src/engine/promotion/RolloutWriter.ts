import type { EngineServices } from '../EngineServices';

/** Its store is a transaction that has locked the app. */
export type RolloutWriter = Pick<
  EngineServices,
  'store' | 'registries' | 'clock'
>;
