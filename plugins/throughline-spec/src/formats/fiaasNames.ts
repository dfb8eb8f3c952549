export const APPLICATION_TYPE = {
  apiVersion: 'fiaas.schibsted.io/v1',
  kind: 'Application',
};

export const DEPLOYMENT_ID_LABEL = 'fiaas/deployment_id';
