export { freePort } from './processes/freePort';
export { tryLock } from './processes/lock';
export { logTail } from './processes/logTail';
export { findExecutable, isExecutable } from './processes/findExecutable';
export { startProcess } from './processes/startProcess';
export type {
  ManagedProcess,
  ProcessExit,
  ProcessOptions,
} from './processes/startProcess';
export { waitFor } from './processes/waitFor';
export type { WaitOptions } from './processes/waitFor';
export { startLocalStack } from './startLocalStack';
export type { LocalStack, LocalStackOptions } from './startLocalStack';
export { installProgram } from './install/installProgram';
export type { InstallOptions, ProgramName } from './install/installProgram';
export { installRenderers, withRenderers } from './install/renderers';
export { serveMetrics } from './prometheus/serveMetrics';
export type { MetricsEndpoint } from './prometheus/serveMetrics';
export { startPrometheus } from './prometheus/startPrometheus';
export type {
  Prometheus,
  PrometheusOptions,
} from './prometheus/startPrometheus';
export { startGitea } from './gitea/startGitea';
export type { Gitea, GiteaOptions } from './gitea/startGitea';
export type { GiteaApi, GiteaPullRequest } from './gitea/GiteaApi';
export { startPostgres } from './postgres/startPostgres';
export type { Postgres, PostgresOptions } from './postgres/startPostgres';
export { RegistryWriter } from './registry/RegistryWriter';
export { startRegistry } from './registry/startRegistry';
export type { Registry, RegistryOptions } from './registry/startRegistry';
export { findBinaries } from './install/findBinaries';
export { GATEWAY, NODE_DIR, REGISTRY, TRAEFIK } from './realNode/addresses';
export { pushAppImage, pushProgramImage } from './realNode/images/images';
export type { AppBehaviour } from './realNode/images/images';
