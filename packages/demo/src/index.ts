export { clusterConfig, grantAccess } from './clusterAccess';
export { buildFrontend } from './frontend';
export { installGatePolicy } from './gatePolicy';
export {
  EXISTING_REPO,
  GITEA_ORG,
  startDemoGitea,
  withTemplates,
  type DemoGitea,
} from './gitea';
export { REPO_ROOT } from './paths';
export { startStandInExporter } from './standInExporter';
export { startPortal, type Portal, type PortalOptions } from './portal';
export { RIGHTS_COMPONENTS, rightsOf, type RightsComponent } from './rights';
