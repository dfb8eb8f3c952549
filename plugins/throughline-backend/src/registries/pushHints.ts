import { locateImage } from '@throughline/backstage-plugin-spec';
import { z } from 'zod';

/** GitHub and Gitea send a package's events with their others. */
export const PUSH_TOPICS = [
  'registry',
  'github',
  'github.package',
  'github.registry_package',
  'gitea',
];

const MOST_EVENTS = 100;

const text = z.string().max(1024);
const pathOf = (image: string) =>
  locateImage(image.replace(/^\w+:\/\//, '')).path;

/** It reports pulls too, Throughline's own among them, and each layer before the manifest that has the tag. */
const distribution = z
  .object({ events: z.custom<unknown[]>(Array.isArray) })
  .transform(({ events }) =>
    events.slice(0, MOST_EVENTS).flatMap(
      event =>
        z
          .object({
            action: z.literal('push'),
            target: z.object({ repository: text, tag: text }),
          })
          .safeParse(event).data?.target.repository ?? [],
    ),
  );

const dockerHub = z
  .object({
    push_data: z.object({}),
    repository: z.object({ repo_name: text }),
  })
  .transform(({ repository }) => [pathOf(repository.repo_name)]);

const harbor = z
  .object({
    type: z.literal('PUSH_ARTIFACT'),
    event_data: z.object({ repository: z.object({ repo_full_name: text }) }),
  })
  .transform(({ event_data }) => [event_data.repository.repo_full_name]);

const quay = z
  .object({ docker_url: text })
  .transform(({ docker_url }) => [pathOf(docker_url)]);

const hosted = z.union([
  z
    .object({ package_version: z.object({ package_url: text.min(1) }) })
    .transform(({ package_version }) => [pathOf(package_version.package_url)]),
  z
    .object({ name: text, owner: z.object({ login: text }) })
    .transform(({ name, owner }) => [`${owner.login}/${name}`]),
]);

const payloads = z.union([
  distribution,
  dockerHub,
  harbor,
  quay,
  z.object({ package: hosted }).transform(event => event.package),
  z
    .object({ registry_package: hosted })
    .transform(event => event.registry_package),
  z
    .object({ repository: text })
    .transform(({ repository }) => [pathOf(repository)]),
]);

/**
 * The paths of the repositories that a webhook says were pushed to. Anyone may have sent it, so it only says where to look.
 * Hosts are left out, since a registry may know itself by another name.
 */
export function pushedPathsOf(payload: unknown): string[] {
  const paths = payloads.safeParse(payload).data ?? [];
  return [...new Set(paths.map(path => path.toLowerCase()))];
}
