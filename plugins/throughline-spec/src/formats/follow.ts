import { z } from 'zod';
import type { FollowRule } from '../definition';
import { withKeyRules } from '../lint/keyRules';
import { explainInvalidImage, explainInvalidTag } from '../values/image';
import { explainInvalidRange, explainInvalidTagPattern } from '../values/tags';
import { address, chartRepo, explainInvalidOciChart } from './addresses';
import { checkedText, name, oneOf, rule } from './fields';

const ordered = {
  semver: checkedText(
    explainInvalidRange,
    "Write a range in quotes, such as '^1.4.0' or '>=1.4.0 <3.0.0'.",
  ).describe('A range. The highest version in it is released.'),
  pattern: checkedText(
    explainInvalidTagPattern,
    "Write a regular expression in RE2's syntax, in single quotes, such as 'main-(\\d+)'.",
  ).describe(
    'A regular expression for the whole tag. Its first group, if it has one, is what is ordered.',
  ),
  order: oneOf('semver', 'numeric', 'alphabetical').describe(
    "Which of a pattern's tags is the newest. Beside semver, leave it out.",
  ),
  group: name.describe(
    'All that name the same group are released together, once each has the same version.',
  ),
};

const tag = checkedText(
  explainInvalidTag,
  'Write one tag, such as stable. For several, use pattern.',
).describe('One tag. Each new digest of it is released.');

/** A key that was dropped with a warning would release tags that were not meant. */
function followOf<S extends z.ZodRawShape>(shape: S) {
  const says =
    (fault: (follow: FollowRule) => unknown, cause: string) =>
    (follow: object) => (fault(follow) ? cause : undefined);
  return withKeyRules(
    z
      .strictObject(shape)
      .partial()
      .check(
        rule(
          says(
            one => !(one.semver ?? one.pattern ?? one.tag),
            'it does not say which tags to release',
          ),
          `Add ${'tag' in shape ? 'semver, pattern or tag' : 'semver or pattern'}, such as semver: '^1.0.0'.`,
        ),
        rule(
          says(
            one => one.tag && (one.semver ?? one.pattern ?? one.order),
            'it has tag, which follows one tag, beside keys that choose among many',
          ),
          'Keep tag, or keep semver, pattern and order.',
        ),
        rule(
          says(
            one => one.tag && one.group,
            "a tag's digests have no version that a group could match",
          ),
          'Remove group, or follow semver or a pattern.',
        ),
        rule(
          says(
            one => one.pattern && !one.semver && !one.order,
            "a registry's tags have no dates, so a pattern needs an order",
          ),
          'Add order: numeric, alphabetical or semver.',
        ),
        rule(
          says(
            one => one.semver && (one.order ?? 'semver') !== 'semver',
            'a range is always in the order of semver',
          ),
          'Remove order, or remove semver.',
        ),
      ),
    {
      closed: 'it does not say which tags to release',
      countsWhenEmpty: true,
      refused: {
        ...(!('tag' in shape) && {
          tag: {
            cause:
              'an Artifact is deployed by its version, and not by a digest',
            fix: 'Follow semver or a pattern.',
          },
        }),
      },
    },
  );
}

export const followImage = followOf({
  image: checkedText(
    value =>
      explainInvalidImage(value) ??
      (/@|:[^/:]*$/.test(value) ? 'it must have no tag or digest' : undefined),
    'Write it like registry.example.com/shop/api.',
  ).describe("The repository. Default: that of the workload's image."),
  ...ordered,
  tag,
}).describe('Releases new images as they appear in a registry.');

export const followOwnChart = followOf({ ...ordered, tag }).describe(
  'Releases new versions of the remote chart, starting from version.',
);

export const followChart = followOf({
  chart: address(value => {
    if (value.startsWith('oci://')) return explainInvalidOciChart(value);
    return /^[a-z\d][-\w.]*$/i.test(value)
      ? undefined
      : "it is neither an oci:// address nor a chart's name";
  }, "Write an address such as oci://ghcr.io/acme/charts/shop, or the chart's name beside repo.").describe(
    'An oci:// address, or a name in repo.',
  ),
  repo: chartRepo.describe('The URL of a Helm repository.'),
  ...ordered,
}).describe('Releases new versions of a chart as they are published.');
