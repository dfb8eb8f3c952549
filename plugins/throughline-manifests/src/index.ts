/**
 * Gathers the inputs of a chart, an overlay or plain manifests, and renders them with the real programs.
 *
 * @packageDocumentation
 */
export { afterTakeover } from './adoption/afterTakeover';
export { asFound, RESTARTED_AT, type Labelled } from './adoption/asFound';
export { valuePaths } from './helm/valuePaths';
export { deployersOf, type FieldManager } from './adoption/deployersOf';
export {
  composeManifests,
  type ComposeOptions,
  type Composition,
} from './find/composeManifests';
export {
  describeCandidate,
  findManifests,
  type FindOptions,
} from './find/findManifests';
export type { Candidate } from './find/types';
export {
  gatherInputs,
  type Gathering,
  type GatherOptions,
} from './gather/gatherInputs';
export { treeOfFiles, treeOnDisk } from './gather/trees';
export { InputError, type Origin } from './InputError';
export type {
  BaseAddress,
  ChartAddress,
  ChartSource,
  Inputs,
  RemoteInput,
  Remotes,
  StageSource,
  Tree,
  TreeEntry,
} from './inputs';
export { LIMITS, type Limits } from './limits';
export { findPrograms, type Programs } from './programs/findPrograms';
export { versionOf, type ProgramVersion } from './programs/versionOf';
export { RemoteOutage, retryTimeOf, type Transport } from './remotes/download';
export { isWithin } from './remotes/isWithin';
export {
  OciClient,
  type OciDescriptor,
  type OciManifest,
} from './remotes/OciClient';
export {
  admit as admitRemote,
  type RemotePlace,
  type RemotePlaces,
} from './remotes/places';
export { RemoteCharts, type RemoteChartsOptions } from './remotes/RemoteCharts';
export { isExactVersion } from './remotes/versions';
export { renderManifests } from './render/renderManifests';
export type {
  Capabilities,
  LookupServer,
  RenderedObject,
  Rendering,
  RenderOptions,
  RenderTarget,
} from './render/types';
export {
  formsOfValue,
  hideValues,
  isSecret,
  valuesOfSecret,
} from './secrets/secretValues';
export { withoutHash } from './secrets/renameGeneratedSecrets';
export type { Hole } from './generated/holes';
export type {
  GeneratedValues,
  KeptTrigger,
  KeptValue,
  StagePast,
} from './generated/memory';
export { describeQuery, type Lookup } from './lookup/LookupAnswers';
export type { LookupQuery } from './lookup/serveLookups';
export {
  renderSteadily,
  type LiveStage,
  type SteadyOptions,
  type SteadyRendering,
} from './render/renderSteadily';
