/**
 * What Throughline's frontend, backend and CLI share: API types and client,
 * permissions, annotations and the trace carrier.
 *
 * @packageDocumentation
 */
export * from './annotations';
export * from './api/callsForRollback';
export * from './api/formatCanary';
export * from './api/formatDelivery';
export * from './api/formatOutcome';
export * from './api/formatProblem';
export * from './api/groupCommits';
export * from './api/plainNames';
export type { RequestOptions } from './api/send';
export * from './api/states';
export * from './api/ThroughlineClient.generated';
export * from './api/types';
export * from './api/whereabouts';
export * from './carrier';
export * from './hidden';
export * from './permissions';
export * from './proxyFor';
export * from './signals';
export {
  parseSourceAnnotation,
  type AnnotationFault,
} from './sourceAnnotation';
