// The backend's component tests use the same receiver.
export { Collector } from '@throughline/backstage-plugin-backend/src/telemetry/__testUtils__/Collector';
