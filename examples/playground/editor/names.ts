import type { Dialect } from 'skep';

/** For highlighting and completion. Every word that cannot be a bare name is among them. */
export const KEYWORDS =
  `all alter analyze and anti array as asc asof begin between both by case cast commit create cross cube current_date
  current_time current_timestamp delete desc describe distinct drop else end except exists explain false filter for from
  full group having ilike in inner insert intersect interval into is join lateral leading left like limit merge natural
  not null nulls offset on or order outer over partition pivot qualify recursive replace right rollback rollup select
  semi set show summarize table then trailing true union unpivot update using values view when where window with`.split(
    /\s+/,
  );

/** The name of a table or a column as SQL spells it. */
export function quoteName(name: string, dialect: Dialect): string {
  if (/^[a-z_]\w*$/i.test(name) && !KEYWORDS.includes(name.toLowerCase())) return name;
  const quote = dialect === 'hive' ? '`' : '"';
  return quote + name.replaceAll(quote, quote + quote) + quote;
}

export function quoteText(text: string, dialect: Dialect): string {
  return `'${dialect === 'hive' ? text.replace(/['\\]/g, '\\$&') : text.replaceAll("'", "''")}'`;
}
