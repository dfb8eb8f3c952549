export const code = (text: string): string => `\`${text}\``;

export function table(head: string[], rows: string[][]): string {
  const cell = (text: string) =>
    text.replace(/\s+/g, ' ').replace(/\|/g, '\\|');
  return [head, head.map(() => '-'), ...rows]
    .map(row => `| ${row.map(cell).join(' | ')} |`)
    .join('\n');
}

export function page(title: string, intro: string, ...parts: string[]): string {
  const origin = '<!-- Written by npm run generate. -->';
  return `${[origin, `# ${title}`, intro, ...parts.filter(Boolean)].join('\n\n')}\n`;
}
