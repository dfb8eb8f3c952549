/**
 * Throughline's file formats: parse and lint an app's source, and render its workloads. No I/O.
 *
 * @packageDocumentation
 */
export type {
  Aggregation,
  AppContext,
  AppDefinition,
  Attachment,
  CanaryDefinition,
  CheckDefinition,
  CheckDefinitions,
  CustomResource,
  EvaluationDefinition,
  FollowedChart,
  FollowedImage,
  FollowRule,
  HelmSource,
  ManifestsDefinition,
  ManifestsInputs,
  ManifestsOverride,
  ManifestsSource,
  Objective,
  Operator,
  ReleaseMatrix,
  TaskDefinition,
  TaskScript,
  WorkloadContext,
  WorkloadDefinition,
} from './definition';
export { MANIFESTS_LIMITS, SOURCE_LIMITS } from './limits';
export { convertFile, type ConvertedFile } from './convert/convertFile';
export {
  convertKeptn,
  type KeptnConversionOptions,
} from './convert/convertKeptn';
export { assignmentsOf, type Assignment } from './delivery/assignments';
export { didYouMean, suggest } from './lint/suggest';
export { isContextOnly } from './delivery/isContextOnly';
export { subscriptionsOf, type Subscription } from './delivery/subscriptions';
export { tagOrderOf, type TagOrder } from './values/tags';
export { parseClusterConfig } from './fiaas/clusterConfig';
export {
  defaultHostPatterns,
  explainForbiddenImage,
  explainForbiddenSecret,
  isOpenedHost,
  isSharedHost,
} from './platform/bounds';
export { parsePlatform } from './platform/parsePlatform';
export { matchesPattern } from './platform/placeholders';
export {
  parseApplication,
  parseApplicationFile,
  type ParsedApplication,
} from './fiaas/parseApplication';
export { resolvePlatform, type Platform } from './platform/platform';
export { certificatesToAwait } from './render/ingress/certificates';
export { gatewaysOf } from './render/ingress/gateways';
export type { GatewaySettings } from './platform/ingressKeys';
export type {
  ClusterFacts,
  FiaasOrigin,
  Manifest,
  RenderInput,
} from './render/manifest';
export { hardenPod, isRestricted, nonRootUser } from './render/pod/restricted';
export { explainForbiddenMetadata } from './render/taskMetadata';
export {
  containersNotInTasks,
  factsNeeded,
  hasSpec,
  renderWorkload,
  specAsV3,
} from './render/renderWorkload';
export { configFilesIn } from './render/renderWorkload';
export { CONFIG_FILES_VOLUME } from './render/configFiles';
export { attachmentPaths } from './source/attachmentPaths';
export { configurationNameOf } from './values/configurationName';
export { saysAnything } from './context/removalsAndRenames';
export {
  holdsEntity,
  isSourceFile,
  workloadOfFile,
  type AttachedFile,
  type SourceFile,
} from './documents/files';
export {
  parseSource,
  type ParsedSource,
  type ParseOptions,
} from './source/parseSource';
export { mayHoldStrays, strayFilter } from './source/misplacedFiles';
export { explainInvalidVersion } from './values/artifact';
export { splitHelmKey } from './values/helmKey';
export { escapeExpansion } from './values/expansion';
export {
  explainInvalidImage,
  imageVersion,
  locateImage,
  splitImage,
} from './values/image';
export { explainInvalidOrigin } from './values/origin';
export { explainInvalidMetadata } from './values/metadata';
export { explainInvalidName, isDnsName, shorten, toName } from './values/names';
export { findEvaluation } from './checks/builtInEvaluations';
export { formatDuration } from './values/duration';
export { checksInCycles } from './checks/needs';
export { OF_A_WORKLOAD, splitQuery } from './values/query';
export { parseSharedChecks, parseSharedChecksFile } from './checks/shared';
export { readKeptnResources } from './keptn/readKeptnResources';
export { decodeText, lineEndOf } from './yaml/decode';
export type { YamlPath } from './yaml/values';
export type { YamlObstacle } from './yaml/obstacles';
export { YamlEditor } from './yaml/YamlEditor';
export { toManifestYaml } from './yaml/yamlText';
export { readCron, type CronTimes } from './values/cron';
export type {
  Hook,
  HookDeletePolicy,
  HookEvent,
  ObjectOrigin,
  RenderedObject,
  ShapedObjects,
  ShapedWorkload,
  ShapeOptions,
  SuppliedImages,
} from './manifests/types';
export { checkBounds } from './manifests/bounds/checkBounds';
export {
  expandDefinition,
  type StageRendering,
} from './manifests/expandDefinition';
export {
  compareForInstall,
  groupKindOf,
  isKept,
  objectKeyOf,
} from './manifests/kinds';
export { withoutOurPodMetadata } from './manifests/ownMetadata';
export { containersOf } from './manifests/images';
export { imagesOfObject, replaceImagesOfObject } from './manifests/namedImages';
export { extraImagesOf, withExtraImages } from './render/extraImages';
export { resolvePlain } from './manifests/helmValue';
export { objectsOf, shapeObjects } from './manifests/shapeObjects';
export { isRemoteChart, sourceFor } from './manifests/sourceFor';
