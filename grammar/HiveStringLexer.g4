// Hive's strings: either quote opens one, a backslash escapes, and a doubled quote does not. All other tokens are as in
// Sql.g4. In the Hive dialect, src/core/parser/lexer.ts reads with this lexer wherever a token begins with a quote.
lexer grammar HiveStringLexer;

STRING: '\'' (~['\\] | '\\' .)* '\'' | '"' (~["\\] | '\\' .)* '"';
UNCLOSED_STRING: ['"];
