import type { DoctorFinding } from '@throughline/backstage-plugin-common';
import type { Telemetry } from '../../reporting/telemetry/Telemetry';
import { messageOf } from '../../runtime/messageOf';

export async function examineCollector(
  telemetry: Telemetry,
): Promise<DoctorFinding> {
  try {
    return {
      area: 'collector',
      status: 'ok',
      message: (await telemetry.probeCollector())
        ? 'The collector takes spans.'
        : 'No collector is set. The portal shows traces without one.',
    };
  } catch (error) {
    return {
      area: 'collector',
      status: 'error',
      message: `The collector does not take spans: ${messageOf(error)}.`,
      fix: 'Check that it is up, and the endpoint, protocol and headers in throughline.telemetry.otlp or OTEL_EXPORTER_OTLP_*. Spans wait until then.',
    };
  }
}
