// The backend's component tests use the same receiver.
export { Collector } from '@throughline/backstage-plugin-backend/src/reporting/telemetry/__testUtils__/Collector';
