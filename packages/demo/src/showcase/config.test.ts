import { showcaseSettings } from './config';

it("reports to the demo's Gitea, and not to repos that the user has allowed", () => {
  for (const own of [[], [''], ['app: { title: Mine }']])
    expect(showcaseSettings(own)).toMatchObject({
      gitReports: { statuses: true, comments: true },
    });
  const settings = showcaseSettings([
    'throughline: { allowedSources: [https://git.example/me] }',
  ]);
  expect(settings).toHaveProperty('pipelines');
  expect(settings).not.toHaveProperty('gitReports');
});
