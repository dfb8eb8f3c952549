/**
 * What Throughline's frontend, backend and CLI share: API types and client,
 * permissions, annotations and the trace carrier.
 *
 * @packageDocumentation
 */
export * from './annotations';
export * from './api/formatProblem';
export * from './api/states';
export {
  ThroughlineClient,
  type RequestOptions,
} from './api/ThroughlineClient';
export * from './api/types';
export * from './carrier';
export * from './permissions';
export * from './signals';
export {
  parseSourceAnnotation,
  type AnnotationFault,
} from './sourceAnnotation';
