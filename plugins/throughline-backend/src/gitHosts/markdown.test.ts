import { link, literal } from './markdown';

describe('Markdown for pull requests', () => {
  it.each([
    ['@all fixes #1 <b>', '`@all fixes #1 <b>`'],
    ['a\r\n\r\n/merge', '`a /merge`'],
    ['`a`` [b](c)', '``` `a`` [b](c) ```'],
    ['', '` `'],
  ])('keeps %j as text', (text, expected) => {
    expect(literal(text)).toBe(expected);
  });

  it('lets no URL end its link', () => {
    expect(link('x', 'https://h/?q=(a) <b>%20')).toBe(
      '[x](https://h/?q=%28a%29%20%3Cb%3E%20)',
    );
  });
});
