/**
 * The Throughline backend plugin.
 *
 * @packageDocumentation
 */
export { throughlinePlugin as default } from './plugin';
export { eventsModuleDistribution } from './wiring/eventsModule';
export {
  appConditions,
  appRules,
  createAppConditionalDecision,
  type AppFilter,
  type AppResource,
} from './api/permissions';
export {
  EVENTS_TOPIC,
  type RolloutEvent,
} from './reporting/telemetry/events/rolloutEvents';
