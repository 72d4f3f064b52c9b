// Skep's SQL, in both dialects. It reads one statement at a time; src/parser/scanner.ts splits the script.
//
// Three habits keep parsing linear and fast:
// - Chains are loops, not recursion, so a tree is only as deep as its parentheses.
// - No two alternatives share a long prefix. Where that admits too much, src/parser/build refuses the rest.
// - Nothing here describes an unsupported feature. src/parser/unsupported.ts names those once parsing has failed.
grammar Sql;

options { caseInsensitive = true; contextSuperClass = TreeContext; }

@parser::header { import { TreeContext } from '../context.js'; }

// The scanner makes a keyword out of an IDENTIFIER with the same spelling. UNIT is YEAR, DAYS and the like.
// A keyword is reserved unless one of the rules under "Names" lists it.
tokens {
  BY, CASCADE, CLUSTER, CLUSTERED, COMMENT, CONSTRAINT, COPY, CREATE, CURRENT, DEFAULT, DELETE, DESCRIBE, DISTRIBUTE,
  DROP, EXCLUDE, EXPLAIN, FIRST, FOLLOWING, FORMAT, GROUPING, GROUPS, IF, INSERT, KEY, LAST, LOCAL, MAP, MATERIALIZED,
  NEXT, NULLS, ONLY, ORDINALITY, OVERWRITE, PARTITION, PARTITIONED, PRECEDING, PRECISION, PRIMARY, PURGE, RANGE,
  RECURSIVE, REPLACE, RESET, RESTRICT, ROW, ROWS, SETS, SHOW, SORT, SORTED, STORED, STRUCT, SUMMARIZE, TBLPROPERTIES,
  TEMP, TEMPORARY, TIME, TRUNCATE, UNBOUNDED, UNIQUE, UNIT, UNKNOWN, UPDATE, VARYING, VIEW, WITHOUT, ZONE,

  ANTI, ASOF, COLLATE, CROSS, DIV, ESCAPE, FILTER, FULL, IGNORE, ILIKE, INNER, ISNULL, LEFT, LIKE, NATURAL, NOTNULL,
  OVER, PIVOT, POSITIONAL, REGEXP, RESPECT, RETURNING, RIGHT, RLIKE, SEMI, SET, SIMILAR, TABLESAMPLE, UNPIVOT, WITHIN,

  CUBE, POSITION, ROLLUP, VALUES, INTERVAL, SOME,

  ANY, ASC, CAST, DESC, END, EXISTS, FETCH, MINUS, OFFSET, OUTER, TO, TRY_CAST, WINDOW,

  ALL, AND, ARRAY, AS, BETWEEN, BOTH, CASE, DISTINCT, ELSE, EXCEPT, FALSE, FOR, FROM, GROUP, HAVING, IN, INTERSECT,
  INTO, IS, JOIN, LATERAL, LEADING, LIMIT, NOT, NULL, ON, OR, ORDER, QUALIFY, SELECT, TABLE, THEN, TRAILING, TRUE,
  UNION, USING, WHEN, WHERE, WITH
}

// Entry points

singleStatement: statement EOF;
singleType: typeName EOF;

// Statements

statement
  : withClause? (insert | queryTerm queryTail)                                            # queryStatement
  | CREATE (OR REPLACE)? (TEMP | TEMPORARY)? (createTable | createView)                   # createStatement
  | DROP (TABLE | VIEW) (IF EXISTS)? qualifiedName (CASCADE | RESTRICT | PURGE)?          # dropStatement
  | UPDATE qualifiedName tableAlias? SET assignment (',' assignment)* (WHERE expression)? # updateStatement
  | DELETE FROM qualifiedName tableAlias? (WHERE expression)?                             # deleteStatement
  | TRUNCATE TABLE? qualifiedName                                                         # truncateStatement
  | COPY (qualifiedName nameList? | '(' query ')') TO STRING
    (WITH? '(' copyOption (',' copyOption)* ')')?                                         # copyStatement
  | EXPLAIN explainMode=(IDENTIFIER | DESC)? query                                        # explainStatement
  | (DESCRIBE | DESC | SUMMARIZE) (query | tableName)                                     # describeStatement
  | SHOW name                                                                             # showStatement
  | SET settingName ('=' | TO) settingValue?                                              # setStatement
  | RESET settingName                                                                     # resetStatement
  ;

insert
  : INSERT (INTO | OVERWRITE) TABLE? qualifiedName (PARTITION '(' partitionValue (',' partitionValue)* ')')?
    nameList? query
  ;
partitionValue: name ('=' expression)?;
assignment: name '=' expression;
copyOption: word ('='? setting=~(',' | ')' | '(' | '='))?;
settingName: ~('=' | TO)+;
settingValue: ~';'+;

createTable
  : TABLE (IF NOT EXISTS)? qualifiedName ('(' tableElement (',' tableElement)* ','? ')')? tableOption* (AS query)?
  ;
tableElement: (CONSTRAINT name)? keyKind nameList | columnDefinition;
columnDefinition: name typeName columnOption*;
columnOption: (CONSTRAINT name)? (NOT? NULL | keyKind | DEFAULT value) | COMMENT STRING;
keyKind: PRIMARY KEY | UNIQUE;
createView: VIEW (IF NOT EXISTS)? qualifiedName nameList? remark* AS query;

// Hive's storage clauses. Only PARTITIONED BY means anything for a table in memory.
tableOption
  : PARTITIONED BY '(' partitionColumn (',' partitionColumn)* ')'
  | CLUSTERED BY nameList (SORTED BY '(' orderList ')')? INTO NUMBER IDENTIFIER
  | ROW FORMAT IDENTIFIER (STRING (WITH IDENTIFIER properties)? | delimiter*)
  | STORED AS IDENTIFIER (STRING IDENTIFIER STRING)?
  | USING IDENTIFIER
  | remark
  ;
partitionColumn: name | columnDefinition;
delimiter: (MAP? IDENTIFIER+ BY | NULL IDENTIFIER AS) STRING;
remark: COMMENT STRING | TBLPROPERTIES properties;
properties: '(' STRING '=' word (',' STRING '=' word)* ')';

// Queries

query: withClause? queryTerm queryTail;

// A query that does not begin with "(". In `((SELECT 1) UNION …)` the first term is read as an expression or a table,
// and the queryTail after it shows what it was. That spares the parser a search for the matching ")".
subquery: (withClause queryTerm | simpleQuery) queryTail;

withClause: WITH RECURSIVE? commonTable (',' commonTable)*;
commonTable: name nameList? AS (NOT? MATERIALIZED)? '(' query ')';
queryTerm: simpleQuery | '(' query ')';
simpleQuery: select | valueRows | TABLE tableName;
valueRows: VALUES valueRow (',' valueRow)* ','?;
valueRow: '(' expressionList ')';

queryTail: setOperation* ordering* (limitClause offsetClause? | offsetClause limitClause?)?;
setOperation: (UNION | INTERSECT | EXCEPT | MINUS) (ALL | DISTINCT)? queryTerm;
ordering: (ORDER | SORT | CLUSTER | DISTRIBUTE) BY (ALL direction | orderList);
orderList: orderItem (',' orderItem)* ','?;
orderItem: expression direction;
direction: (ASC | DESC)? (NULLS (FIRST | LAST))?;
limitClause: LIMIT (ALL | expression (',' expression)?) | FETCH (FIRST | NEXT) expression? (ROW | ROWS) ONLY;
offsetClause: OFFSET expression (ROW | ROWS)?;

select
  : (selectClause fromClause? | fromClause selectClause?) (WHERE where=expression)? groupBy?
    (HAVING having=expression)? (WINDOW namedWindow (',' namedWindow)*)? (QUALIFY qualify=expression)?
  ;
selectClause: SELECT (ALL | DISTINCT (ON '(' expressionList ')')?)? selectItem (',' selectItem)* ','?;
selectItem: star | expression (AS (word | nameList) | bareAlias)?;
star
  : qualifier* '*' (EXCLUDE (name | nameList) | EXCEPT nameList)?
    (REPLACE '(' replacement (',' replacement)* ','? ')')?
  ;
qualifier: name '.';
replacement: expression AS word;

groupBy: GROUP BY (ALL | groupingList (WITH (ROLLUP | CUBE) | groupingSets)?);
groupingList: grouping (',' grouping)* ','?;
grouping: (ROLLUP | CUBE) '(' expressionList ')' | groupingSets | '(' ')' | expression;
groupingSets: GROUPING SETS '(' groupingList ')';

namedWindow: name AS windowSpec;
windowSpec: '(' name? ((PARTITION | DISTRIBUTE) BY expressionList)? ((ORDER | SORT) BY orderList)? frame? ')';
frame: (ROWS | RANGE | GROUPS) (BETWEEN frameEdge AND frameEdge | frameEdge);
frameEdge: CURRENT ROW | (UNBOUNDED | expression) (PRECEDING | FOLLOWING);

// Relations

fromClause: FROM relation (',' relation)*;
relation: tableSource joinStep*;
joinStep: join | lateralView;
join
  : NATURAL? (INNER | CROSS | (LEFT | RIGHT | FULL) OUTER? | LEFT? (SEMI | ANTI))? JOIN tableSource
    (ON expression | USING nameList)?
  ;
lateralView: LATERAL VIEW OUTER? tableCall bareAlias? (AS (word (',' word)* | nameList))?;
tableSource: tablePrimary | inlineTable;
inlineTable: VALUES valueRow (',' valueRow)* tableAlias;
tablePrimary
  : (LATERAL? (tableCall | '(' (subquery | tablePrimary joinStep* queryTail) ')') | tableName) tableAlias?
  ;
tableCall: functionName '(' argumentList? ')' (WITH ORDINALITY)?;
tableName: qualifiedName | STRING;
tableAlias: (AS word | bareAlias) nameList?;

// Expressions, from the loosest binding to the tightest

// AND binds tighter than OR.
expression: condition (connectives+=(AND | OR) condition)*;
condition: negation* predicate test*;
negation: NOT | '!';
test
  : comparison=('=' | '==' | '<>' | '!=' | '<' | '<=' | '>' | '>=' | '<=>') (quantified | negation* predicate)
  | IS NOT? (NULL | UNKNOWN | TRUE | FALSE | DISTINCT FROM predicate)
  | ISNULL
  | NOTNULL
  ;
quantified: (ANY | SOME | ALL) parenthesized;

predicate: value membership*;
membership
  : NOT? (
      BETWEEN value AND value
    | IN ('(' ')' | parenthesized | arrayLiteral | PARAMETER | qualifiedName)
    | (LIKE | ILIKE) (quantified | value (ESCAPE value)?)
    | (RLIKE | REGEXP | SIMILAR TO) value
    )
  | NOT NULL
  ;

// The dialects rank these operators differently, so their precedence is a table in src/parser/build/arithmetic.ts.
value
  : term (
      operators+=('**' | '^' | '*' | '/' | '//' | '%' | DIV | '+' | '-' | '||' | '&' | '|' | '<<' | '>>' | '->' | '->>'
        | '~' | '!~')
      term
    )*
  ;
term: sign* primary suffix*;
sign: '+' | '-' | '~';
suffix: '::' typeName | '.' name | '[' (low=expression (':' high=expression?)? | ':' high=expression?) ']';

primary
  : (NUMBER | STRING | BINARY | PARAMETER | NULL | TRUE | FALSE)                # literal
  | functionName zone? (STRING | HEX_NUMBER)                                    # typedLiteral
  | INTERVAL (intervalPart laterPart* | STRING)                               # intervalLiteral
  | (call | parenthesized | caseExpression | arrayLiteral)                      # compound
  | MAP? '{' (entry (',' entry)* ','?)? '}'                                     # entries
  | (CAST | TRY_CAST) '(' expression AS typeName ')'                            # castCall
  | POSITION '(' value (IN | ',') value ')'                                     # positionCall
  | EXISTS parenthesized                                                        # existsTest
  | name                                                                        # column
  ;

// One expression, a row, or a subquery.
parenthesized: '(' (subquery | expressionList queryTail) ')';

// The literals are expressions too. Naming them first saves six tree nodes for each cell of a long list.
expressionList: (NUMBER | STRING | NULL | expression) (',' (NUMBER | STRING | NULL | expression))* ','?;

caseExpression: CASE operand=expression? (WHEN expression THEN expression)+ (ELSE expression)? END;
arrayLiteral: ARRAY? '[' expressionList? ']';
entry: expression ':' expression;
intervalPart: (sign? NUMBER | STRING | PARAMETER | parenthesized) UNIT (TO UNIT)?;
laterPart: (NUMBER | STRING) UNIT;

// FROM and FOR belong to EXTRACT, SUBSTRING and TRIM.
call
  : functionName '(' (DISTINCT | ALL)? side=(LEADING | TRAILING | BOTH)? argumentList? (FROM source=expression)?
    (FOR length=expression)? (ORDER BY order=orderList)? nullTreatment? ')'
    (WITHIN GROUP '(' ORDER BY withinGroup=orderList ')')? (FILTER '(' WHERE? filter=expression ')')?
    (nullTreatment? OVER (name | windowSpec))?
  ;
argumentList: argument (',' argument)* ','?;
argument: star | (name (':=' | '=>'))? expression;
nullTreatment: (IGNORE | RESPECT) NULLS;

// Types

typeName: baseType dimension*;
baseType
  : ARRAY '<' typeName '>'
  | MAP ('<' typeName ',' typeName '>' | '(' typeName ',' typeName ')')
  | (STRUCT | ROW) ('<' field (',' field)* '>' | '(' field (',' field)* ')')
  | name (PRECISION | VARYING)? ('(' NUMBER (',' NUMBER)* ')')? zone?
  ;
dimension: '[' NUMBER? ']' | ARRAY;
field: word ':'? typeName (COMMENT STRING)?;
zone: (WITH LOCAL? | WITHOUT) TIME ZONE;

// Names

nameList: '(' word (',' word)* ','? ')';
qualifiedName: name ('.' name)*;
name: plainName | operatorWord | constructWord | clauseWord;
functionName: plainName | operatorWord | ARRAY;
bareAlias: plainName | constructWord;

// Where only a name can stand, as after AS, a reserved word will do. The builder refuses what is not a word at all.
word: ~('(' | ')' | ',');

plainName
  : IDENTIFIER | DOUBLE_QUOTED | BACKTICKED
  | BY | CASCADE | CLUSTER | CLUSTERED | COMMENT | CONSTRAINT | COPY | CREATE | CURRENT | DEFAULT | DELETE | DESCRIBE
  | DISTRIBUTE | DROP | EXCLUDE | EXPLAIN | FIRST | FOLLOWING | FORMAT | GROUPING | GROUPS | IF | INSERT | KEY | LAST
  | LOCAL | MAP | MATERIALIZED | NEXT | NULLS | ONLY | ORDINALITY | OVERWRITE | PARTITION | PARTITIONED | PRECEDING
  | PRECISION | PRIMARY | PURGE | RANGE | RECURSIVE | REPLACE | RESET | RESTRICT | ROW | ROWS | SETS | SHOW | SORT
  | SORTED | STORED | STRUCT | SUMMARIZE | TBLPROPERTIES | TEMP | TEMPORARY | TIME | TRUNCATE | UNBOUNDED | UNIQUE
  | UNIT | UNKNOWN | UPDATE | VARYING | VIEW | WITHOUT | ZONE
  ;

// These can follow an expression or a table, so they need AS to be an alias: `a LEFT JOIN b` must not rename `a`.
operatorWord
  : ANTI | ASOF | COLLATE | CROSS | DIV | ESCAPE | FILTER | FULL | IGNORE | ILIKE | INNER | ISNULL | LEFT | LIKE
  | NATURAL | NOTNULL | OVER | PIVOT | POSITIONAL | REGEXP | RESPECT | RETURNING | RIGHT | RLIKE | SEMI | SET
  | SIMILAR | TABLESAMPLE | UNPIVOT | WITHIN
  ;

// These have a syntax of their own before "(", so they cannot name a function.
constructWord: CUBE | POSITION | ROLLUP | VALUES | INTERVAL | SOME;

// These can name a column or a table, and no more.
clauseWord: ANY | ASC | CAST | DESC | END | EXISTS | FETCH | MINUS | OFFSET | OUTER | TO | TRY_CAST | WINDOW;

// Tokens

// Where quoted text ends depends on the dialect, so these match only the opening and the scanner reads on from there.
STRING: 'E'? '\'' | '$$';
BINARY: 'X\'';
DOUBLE_QUOTED: '"';
BACKTICKED: '`';

NUMBER: DIGITS [YSL] | DECIMAL ('D' | 'BD')?;
HEX_NUMBER: '0X' [0-9A-F]+;
DIGIT_WORD: DECIMAL LETTER (LETTER | [0-9])*;
PARAMETER: '?' [0-9]* | '$' (LETTER | [0-9])+;
IDENTIFIER: LETTER (LETTER | [0-9$])* | CHARSET;

LEFT_PAREN: '(';
RIGHT_PAREN: ')';
LEFT_BRACKET: '[';
RIGHT_BRACKET: ']';
LEFT_BRACE: '{';
RIGHT_BRACE: '}';
COMMA: ',';
DOT: '.';
SEMICOLON: ';';
COLON: ':';
DOUBLE_COLON: '::';
COLON_EQUALS: ':=';
FAT_ARROW: '=>';
BANG: '!';
EQUALS: '=';
DOUBLE_EQUALS: '==';
UNEQUAL: '<>';
BANG_EQUALS: '!=';
LESS: '<';
LESS_EQUALS: '<=';
GREATER: '>';
GREATER_EQUALS: '>=';
NULL_SAFE_EQUALS: '<=>';
PLUS: '+';
DASH: '-';
TILDE: '~';
BANG_TILDE: '!~';
ASTERISK: '*';
DOUBLE_ASTERISK: '**';
CARET: '^';
SLASH: '/';
DOUBLE_SLASH: '//';
PERCENT: '%';
DOUBLE_BAR: '||';
AMPERSAND: '&';
BAR: '|';
SHIFT_LEFT: '<<';
SHIFT_RIGHT: '>>';
ARROW: '->';
LONG_ARROW: '->>';

// src/parser/lexer.ts skips these two.
SPACE: [ \t\r\n\f\u000B]+ | '--' ~[\r\n]*;
BLOCK_COMMENT: '/*' .*? '*/';

UNCLOSED_COMMENT: '/*';
STRAY: .;

fragment DIGITS: [0-9]+ ('_' [0-9]+)*;
fragment DECIMAL: (DIGITS ('.' DIGITS?)? | '.' DIGITS) ('E' [+-]? [0-9]+)?;
fragment CHARSET: '_' ('UTF-' [0-9]+ ('BE' | 'LE')? | 'ISO-8859-' [0-9]+ | 'US-ASCII');
// The scanner shows the lexer every character beyond ASCII as U+0080, or as a space if it is one.
fragment LETTER: [A-Z_\u0080];
