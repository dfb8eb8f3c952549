import type { Settings } from '../formats/appSpec';
import type { TlsSettings } from '../formats/extensions';
import type { Port, PortReference } from '../formats/networking';
import { SOURCE_LIMITS } from '../limits';
import {
  error,
  formatPath,
  quote,
  warning,
  type Path,
  type Report,
} from '../lint/finding';
import { listNames } from '../lint/suggest';
import { MAX_SUGGESTIONS, WorkLimit } from '../lint/WorkLimit';
import { portBasis, unknownPort } from './ports';

/** What Kubernetes refuses in a path that is a prefix. */
export const UNPLAIN_SEGMENT = /\/\/|\/\.\.?(\/|$)|%2f/i;

export interface Route {
  /** Its item's index in the spec. */
  item: number;
  /** Absent for the operator's default hosts. */
  host?: string;
  path: string;
  servicePort: number;
}

/** What an item says that holds for a whole Ingress. */
export interface Exposure {
  /** The index of the first item that says it. */
  item: number;
  annotations: Record<string, string>;
  scope?: string;
  tls?: TlsSettings | boolean;
}

/** The routes that share their exposure, and so one Ingress. */
export interface RouteGroup extends Exposure {
  /** What follows the workload's name in the Ingress's: nothing for a plain one, else `-1`, `-2` and so on. */
  suffix: string;
  routes: Route[];
}

export interface Routing {
  groups: RouteGroup[];
  /** As written, for FIAAS's way of grouping. */
  items: (Exposure & { host?: string; routes: Route[] })[];
}

export function isPlain({ annotations, scope, tls }: Exposure): boolean {
  return (
    Object.keys(annotations).length === 0 &&
    scope === undefined &&
    tls === undefined
  );
}

export function resolveRoutes(
  { ingress }: Settings,
  ports: Port[],
  report: Report,
): Routing {
  if (!ports.some(port => port.protocol === 'http')) {
    const message = 'ingress is ignored, because the spec has no http port';
    if (ingress?.length)
      report(
        warning(['ingress'], message, 'Add an http port, or remove ingress.'),
      );
    return { groups: [], items: [] };
  }

  const count = (ingress ?? []).reduce(
    (sum, { paths }) => sum + (paths?.length ?? 1),
    0,
  );
  if (count > SOURCE_LIMITS.items) {
    report(
      error(
        ['ingress'],
        `ingress has ${count} paths, and the limit is ${SOURCE_LIMITS.items}`,
        'Route by shorter prefixes.',
      ),
    );
    return { groups: [], items: [] };
  }

  const suggestions = new WorkLimit(MAX_SUGGESTIONS);
  const items = (ingress ?? [{}]).map(
    ({ host, annotations = {}, scope, tls, paths = [{}] }, item) => ({
      item,
      host,
      annotations,
      scope,
      tls,
      routes: paths.map(({ path = '/', port }, index) => {
        const at = ['ingress', item, 'paths', index];
        if (/["`]/.test(path))
          report(
            error(
              [...at, 'path'],
              `${formatPath([...at, 'path'])} is ${quote(path)}, and its quotation mark could end the rule that an ingress controller makes of it`,
              'Remove it, or write it as %22 or %60.',
            ),
          );
        if (UNPLAIN_SEGMENT.test(path)) {
          const message = `${formatPath([...at, 'path'])} is ${quote(path)}, and an Ingress refuses "//", "/./", "/../" and "%2F" in a prefix`;
          report({
            ...error(
              [...at, 'path'],
              message,
              'Write the path in its plain form, such as /api/orders.',
            ),
            fiaasAccepted: true,
          });
        }
        return {
          item,
          host,
          path,
          servicePort: findServicePort(
            [...at, 'port'],
            port,
            ports,
            report,
            suggestions,
          ),
        };
      }),
    }),
  );
  return { items, groups: groupRoutes(items, report) };
}

function groupRoutes(items: Routing['items'], report: Report): RouteGroup[] {
  const groups = new Map<string, RouteGroup>();
  const taken = new Map<string, { at: Path; target: string }>();
  let numbered = 0;
  for (const { host = '', routes, ...exposure } of items) {
    const { item, annotations, scope, tls } = exposure;
    const groupKey = JSON.stringify([annotations, scope, tls]);
    const group = groups.get(groupKey) ?? {
      ...exposure,
      suffix: isPlain(exposure) ? '' : `-${++numbered}`,
      routes: [],
    };
    groups.set(groupKey, group);

    for (const [index, route] of routes.entries()) {
      const at = ['ingress', item, 'paths', index];
      const address = host + route.path;
      const target = `${route.servicePort}${group.suffix}`;
      const earlier = taken.get(`${scope} ${address}`);
      if (!earlier) {
        taken.set(`${scope} ${address}`, { at, target });
        group.routes.push(route);
      } else if (earlier.target !== target) {
        const message = `${quote(address)} is already routed another way, by ${formatPath(earlier.at)}`;
        const basis = [at.slice(0, 2), earlier.at.slice(0, 2)];
        report({
          ...error(at, message, 'Give each host and path once.', basis),
          fiaasAccepted: true,
        });
      }
    }
  }
  return [...groups.values()];
}

function findServicePort(
  path: Path,
  reference: PortReference | undefined,
  ports: Port[],
  report: Report,
  suggestions: WorkLimit,
): number {
  const http = ports.filter(port => port.protocol === 'http');
  const found = http.find(
    ({ name, port }) => name === (reference ?? 'http') || port === reference,
  );
  if (found) return found.port;
  if (reference === undefined && http.length === 1) return http[0].port;

  const basis = portBasis(
    'name',
    'protocol',
    ...(typeof reference === 'number' ? (['port'] as const) : []),
  );
  if (reference === undefined) {
    const fix = `Set it to one of ${listNames(http.map(port => port.name))}; or write ingress: [] for no Ingress.`;
    report(
      error(
        path,
        `${formatPath(path)} is needed, because none of the http ports is named http`,
        fix,
        basis,
      ),
    );
  } else {
    report({
      ...unknownPort(
        path,
        reference,
        http,
        'http port on the Service',
        suggestions.take(),
      ),
      basis,
    });
  }
  return 0;
}
