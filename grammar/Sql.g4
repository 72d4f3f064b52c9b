// Skep's SQL, a statement at a time. The grammar has no actions or predicates, so any ANTLR tool can run it: start at
// singleStatement. The keywords are at the end, the other tokens in SqlTokens.g4, and Hive's strings in HiveStringLexer.g4.
// src/core/parser/scanner.ts settles the few tokens that depend on their neighbours, such as a reserved word after a dot.
//
// Three habits keep parsing linear and fast:
// - Chains are loops, not recursion, so a tree is only as deep as its parentheses.
// - No two alternatives share a long prefix. Where that admits too much, src/core/parser/ast-builder refuses the rest.
// - Nothing here describes an unsupported feature. src/core/parser/unsupported.ts names those once parsing has failed.
grammar Sql;

options { caseInsensitive = true; }

import SqlTokens;

// The "->" of a lambda, which src/core/parser/lambda-arrows.ts tells from that of JSON.
tokens { LAMBDA_ARROW }

// Entry points

singleStatement: statement EOF;
singleType: typeName EOF;

// Statements

statement
  : withClause? (change (RETURNING selectItem (',' selectItem)*)? | queryTerm queryTail branch*
      | INSERT OVERWRITE directory query)                                                 # queryStatement
  | CREATE (OR REPLACE)? (TEMP | TEMPORARY)?
    ((EXTERNAL | MANAGED | TRANSACTIONAL)? createTable | createView | createMacro)        # createStatement
  | CREATE (OR REPLACE)? (SCHEMA | DATABASE) (IF NOT EXISTS)? qualifiedName
    (remark | (LOCATION | MANAGEDLOCATION) STRING | WITH IDENTIFIER properties)*          # createSchemaStatement
  | CREATE UNIQUE? INDEX (IF NOT EXISTS)? name ON qualifiedName (USING name)?
    '(' orderList ')'                                                                     # createIndexStatement
  | ALTER (TABLE | VIEW) (IF EXISTS)? qualifiedName (alteration | hiveAlteration)         # alterStatement
  | DROP (TABLE | VIEW | SCHEMA | DATABASE | INDEX) (IF EXISTS)? qualifiedName
    (CASCADE | RESTRICT | PURGE)?                                                         # dropStatement
  | DROP TEMPORARY? (MACRO | FUNCTION) TABLE? (IF EXISTS)? qualifiedName
    (CASCADE | RESTRICT)?                                                                 # dropMacroStatement
  | TRUNCATE TABLE? qualifiedName                                                         # truncateStatement
  | COPY (qualifiedName nameList? | '(' query ')') (TO | FROM) STRING
    (WITH? '(' copyOption (',' copyOption)* ')')?                                         # copyStatement
  | EXPORT DATABASE STRING ('(' copyOption (',' copyOption)* ')')?                        # exportStatement
  | IMPORT DATABASE STRING                                                                # importStatement
  | EXPLAIN explainMode=(IDENTIFIER | ANALYZE | DESC | EXTENDED | FORMATTED)? statement   # explainStatement
  | (SET VARIABLE name ('=' | TO) expression | RESET VARIABLE name)                       # variableStatement
  | SET (TIME ZONE ('=' | TO)? | settingName ('=' | TO)) settingValue?                    # setStatement
  | USE qualifiedName                                                                     # useStatement
  | (BEGIN | START) (TRANSACTION | WORK)? (READ (ONLY | WRITE))?                          # beginStatement
  | (COMMIT | END | ROLLBACK | ABORT) (TRANSACTION | WORK)?                               # endStatement
  | hiveCommand                                                                           # hiveStatement
  | inspection                                                                            # inspectStatement
  | RESET settingName                                                                     # resetStatement
  ;

inspection: (DESCRIBE | DESC | SUMMARIZE) (query | tableName) | SHOW name;

change
  : INSERT (OR (REPLACE | IGNORE))? (INTO | OVERWRITE) TABLE? qualifiedName (AS word)?
    partitionSpec? (BY (NAME | POSITION))? nameList?
    (query | DEFAULT VALUES) onConflict?                                                  # insertChange
  | UPDATE qualifiedName tableAlias? SET setList (FROM relation (',' relation)*)?
    (WHERE expression)?                                                                   # updateChange
  | DELETE FROM qualifiedName tableAlias? (USING relation (',' relation)*)?
    (WHERE expression)?                                                                   # deleteChange
  | MERGE INTO qualifiedName tableAlias? USING tableSource joinCondition mergeClause+     # mergeChange
  ;
onConflict: ON CONFLICT nameList? DO (NOTHING | UPDATE SET setList (WHERE expression)?);
mergeClause: WHEN (MATCHED | NOT MATCHED (BY (SOURCE | TARGET))?) (AND expression)? THEN mergeAction;
mergeAction
  : UPDATE (SET (setList | '*') | BY (NAME | POSITION))?
  | INSERT (nameList? VALUES valueRow | DEFAULT VALUES | (BY (NAME | POSITION))? '*'?)
  | DELETE
  | DO NOTHING
  ;
partitionSpec: PARTITION '(' partitionValue (',' partitionValue)* ')';
partitionValue: name ('=' expression)?;
setList: assignment (',' assignment)*;
assignment: (name | nameList) '=' expression;
copyOption: word ('='? (setting=~(',' | ')' | '(' | '=') | '(' items+=~(',' | ')') (',' items+=~(',' | ')'))* ')'))?;
settingName: ~('=' | TO)+;
settingValue: ~';'+;

createTable
  : TABLE (IF NOT EXISTS)? qualifiedName (LIKE like=qualifiedName | '(' tableElement (',' tableElement)* ','? ')')?
    tableOption* (AS query)?
  ;
tableElement: (CONSTRAINT name)? (keyKind nameList | unchecked) constraintState? | columnDefinition;
columnDefinition: name typeName columnOption*;
columnOption: (CONSTRAINT name)? (NOT? NULL | keyKind | unchecked | DEFAULT value) constraintState? | COMMENT STRING;
keyKind: PRIMARY KEY | UNIQUE;
createMacro: (MACRO | FUNCTION) (IF NOT EXISTS)? qualifiedName macroOverload (',' macroOverload)*;
macroOverload: '(' (macroParameter (',' macroParameter)* ','?)? ')' (AS TABLE query | AS? expression);
macroParameter: name typeName? ((':=' | '=>') expression)?;
createView: VIEW (IF NOT EXISTS)? qualifiedName nameList? remark* AS query;

alteration
  : RENAME TO qualifiedName                                                               # renameTable
  | RENAME COLUMN? name TO name                                                           # renameColumn
  | ADD (CONSTRAINT name)? keyKind nameList                                               # addKey
  | ADD (COLUMNS '(' columnDefinition (',' columnDefinition)* ')' (CASCADE | RESTRICT)?
      | COLUMN? (IF NOT EXISTS)? columnDefinition)                                        # addColumn
  | DROP COLUMN? (IF EXISTS)? name (CASCADE | RESTRICT)?                                  # dropColumn
  | ALTER COLUMN? name ((SET DATA)? TYPE typeName (USING expression)?
      | SET DEFAULT expression | DROP DEFAULT | (SET | DROP) NOT NULL)                    # alterColumn
  ;

// Hive's definitions and statements, which the extension in src/extensions/hive runs

tableOption
  : PARTITIONED BY '(' partitionColumn (',' partitionColumn)* ')'
  | CLUSTERED BY nameList (SORTED BY '(' orderList ')')? INTO NUMBER IDENTIFIER
  | ROW FORMAT IDENTIFIER (STRING | delimiter*) (WITH SERDEPROPERTIES properties)?
  | STORED AS IDENTIFIER (STRING IDENTIFIER STRING)?
  | SKEWED BY nameList ON '(' expressionList ')' (STORED AS DIRECTORIES)?
  | LOCATION STRING
  | USING IDENTIFIER
  | remark
  ;
partitionColumn: name | columnDefinition;
delimiter: (MAP? IDENTIFIER+ BY | NULL IDENTIFIER AS) STRING;
remark: COMMENT STRING | TBLPROPERTIES properties;
properties: '(' (STRING '=' word (',' STRING '=' word)*)? ')';

// These constraints are accepted only where their state says that nothing checks them.
unchecked: (FOREIGN KEY nameList)? REFERENCES qualifiedName nameList? | CHECK '(' expression ')';
constraintState: (ENABLE | DISABLE | NOT? ENFORCED) (VALIDATE | NOVALIDATE)? (RELY | NORELY)?;

// One INSERT of FROM … INSERT. Its query has no FROM.
branch: INSERT (OVERWRITE directory | (INTO | OVERWRITE) TABLE? qualifiedName partitionSpec? nameList?) query;
directory: LOCAL? DIRECTORY STRING tableOption*;

hiveCommand
  : MSCK REPAIR TABLE qualifiedName ((ADD | DROP | SYNC) PARTITIONS)?                     # repairTable
  | LOAD DATA LOCAL? INPATH STRING OVERWRITE? INTO TABLE qualifiedName partitionSpec?     # loadData
  | ANALYZE TABLE qualifiedName partitionSpec? COMPUTE STATISTICS
    (NOSCAN | FOR ALL? COLUMNS (name (',' name)*)?)?                                      # analyzeTable
  | TRUNCATE TABLE? qualifiedName partitionFilter                                         # truncatePartition
  | (DESCRIBE | DESC) (FORMATTED | EXTENDED) qualifiedName                                # describeFormatted
  | SHOW CREATE (TABLE | VIEW) qualifiedName                                              # showCreate
  | SHOW PARTITIONS qualifiedName partitionFilter?                                        # showPartitions
  | SHOW (DATABASES | name ((IN | FROM) qualifiedName (LIKE? STRING)? | LIKE? STRING))    # showMatching
  | SET settingName                                                                       # showVariable
  ;
hiveAlteration
  : ADD (IF NOT EXISTS)? newPartition (','? newPartition)*                                # addPartitions
  | DROP (IF EXISTS)? partitionFilter (',' partitionFilter)* PURGE?                       # dropPartitions
  | RECOVER PARTITIONS                                                                    # recoverPartitions
  | partitionSpec? SET LOCATION STRING                                                    # setLocation
  | SET (TBLPROPERTIES | SERDEPROPERTIES) properties                                      # setProperties
  | ADD (CONSTRAINT name)? (keyKind nameList | unchecked) constraintState                 # uncheckedConstraint
  ;
newPartition: partitionSpec (LOCATION STRING)?;
partitionFilter: PARTITION '(' expressionList ')';

// Queries

query: withClause? queryTerm queryTail;

// A query that does not begin with "(". In `((SELECT 1) UNION …)` the first term is read as an expression or a table,
// and the queryTail after it shows what it was. That spares the parser a search for the matching ")".
subquery: (withClause queryTerm | simpleQuery) queryTail | inspection;

withClause: WITH RECURSIVE? commonTable (',' commonTable)*;
commonTable: name nameList? AS (NOT? MATERIALIZED)? '(' query ')';
queryTerm: simpleQuery | '(' query ')';
simpleQuery: select | valueRows | TABLE tableName | pivot | unpivot;
valueRows: VALUES valueRow (',' valueRow)* ','?;
valueRow: '(' expressionList ')';

queryTail: setOperation* ordering* (limitClause offsetClause? | offsetClause limitClause?)?;
setOperation: (UNION | INTERSECT | EXCEPT | MINUS) (ALL | DISTINCT)? (BY name)? queryTerm;
ordering: (ORDER | SORT | CLUSTER | DISTRIBUTE) BY (ALL direction | orderList);
orderList: orderItem (',' orderItem)* ','?;
orderItem: expression direction;
direction: (ASC | DESC)? (NULLS (FIRST | LAST))?;
limitClause
  : LIMIT (ALL | NUMBER ('%' | PERCENT) | expression (',' expression)?)
  | FETCH (FIRST | NEXT) expression? (ROW | ROWS) ONLY
  ;
offsetClause: OFFSET expression (ROW | ROWS)?;

select
  : (selectClause fromClause? | fromClause selectClause?) (WHERE where=expression)? groupBy?
    (HAVING having=expression)? (WINDOW namedWindow (',' namedWindow)*)? (QUALIFY qualify=expression)?
    (USING SAMPLE sample)?
  ;
selectClause: SELECT (ALL | DISTINCT (ON '(' expressionList ')')?)? selectItems;
selectItems: selectItem (',' selectItem)* ','?;
selectItem: star (AS word)? | name ':' expression | expression (AS (word | nameList) | bareAlias)?;
star
  : qualifier* '*' (EXCLUDE starColumn | (EXCLUDE | EXCEPT) '(' starColumn (',' starColumn)* ','? ')')?
    (REPLACE ('(' replacement (',' replacement)* ','? ')' | replacement))?
    (RENAME ('(' renaming (',' renaming)* ','? ')' | renaming))? namePattern?
  ;
starColumn: qualifier* word;
renaming: starColumn AS word;
namePattern: NOT? (LIKE | ILIKE | SIMILAR TO | GLOB) STRING;
qualifier: name '.';
replacement: expression AS word;

groupBy: GROUP BY (ALL | groupingList (WITH (ROLLUP | CUBE) | groupingSets)?);
groupingList: grouping (',' grouping)* ','?;
grouping: (ROLLUP | CUBE) '(' expressionList ')' | groupingSets | '(' ')' | expression;
groupingSets: GROUPING SETS '(' groupingList ')';

namedWindow: name AS windowSpec;
windowSpec: '(' name? ((PARTITION | DISTRIBUTE) BY expressionList)? ((ORDER | SORT) BY orderList)? frame? ')';
frame: (ROWS | RANGE | GROUPS) (BETWEEN frameEdge AND frameEdge | frameEdge) exclusion?;
exclusion: EXCLUDE (CURRENT ROW | GROUP | TIES | NO OTHERS);
frameEdge: CURRENT ROW | (UNBOUNDED | expression) (PRECEDING | FOLLOWING);

// Relations

fromClause: FROM relation (',' relation)*;
relation: tableSource joinStep*;
joinStep: join (reshaping* joinCondition)? | lateralView | reshaping;
join: (NATURAL | ASOF)? (INNER | CROSS | (LEFT | RIGHT | FULL) OUTER? | LEFT? (SEMI | ANTI))? JOIN tableSource;
joinCondition: ON expression | USING nameList;
lateralView: LATERAL VIEW OUTER? tableCall bareAlias? (AS (word (',' word)* | nameList))?;
tableSource: tablePrimary | inlineTable;
inlineTable: VALUES valueRow (',' valueRow)* tableAlias;
tablePrimary
  : (name ':')? (LATERAL? (tableCall | '(' (subquery | tablePrimary joinStep* queryTail) ')') | tableName) tableAlias?
    (TABLESAMPLE sample tableAlias?)?
  ;
tableCall: functionName '(' argumentList? ')' (WITH ORDINALITY)?;
tableName: qualifiedName | STRING;
tableAlias: (AS word | bareAlias) nameList?;

// The builder checks each `name` below, which is a word such as BERNOULLI or VALUE that need not be a keyword.
sample
  : (sampleSize ('(' name (',' seed=NUMBER)? ')')? | name? '(' (sampleSize | bucket) ')')
    (REPEATABLE '(' seed=NUMBER ')')?
  ;
sampleSize: (NUMBER | PARAMETER) ('%' | PERCENT | ROWS)?;
bucket: name NUMBER name name NUMBER (ON expressionList)?;

// Before the ON of PIVOT or UNPIVOT, a join must have its condition. If it could lack one, the parser would read the whole
// condition of every join, in any query, to tell which ON it has.
closedStep: join reshaping* joinCondition | lateralView | reshaping;
pivot
  : (PIVOT | PIVOT_WIDER) tableSource closedStep*
    (ON pivotKey (',' pivotKey)* ','? (USING selectItems)? (GROUP BY expressionList)?
    | USING selectItems (GROUP BY expressionList)? | GROUP BY expressionList)
  ;
pivotKey: value (comparison=('=' | '<>' | '!=' | '<' | '<=' | '>' | '>=') value)? pivotValues?;
listedKey: value pivotValues;
pivotValues: IN '(' (subquery | selectItems) ')';
unpivot: (UNPIVOT | PIVOT_LONGER) tableSource closedStep* ON selectItems (INTO name word name valueNames)?;
reshaping: (pivotStep | unpivotStep) tableAlias?;
pivotStep: PIVOT '(' selectItems FOR listedKey+ (GROUP BY expressionList)? ')';
unpivotStep: UNPIVOT (name NULLS)? '(' valueNames FOR word IN '(' selectItems ')' ')';
valueNames: nameList | word (',' word)*;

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
    | IN ('(' ')' | parenthesized | arrayLiteral | PARAMETER | call | qualifiedName)
    | (LIKE | ILIKE) (quantified | value (ESCAPE value)?)
    | (RLIKE | REGEXP | SIMILAR TO | GLOB) value
    )
  | NOT NULL
  ;

// The dialects rank these operators differently, so their precedence is a table in ast-builder/arithmetic.ts.
value
  : term (
      ( operators+=('**' | '^' | '*' | '/' | '//' | '%' | DIV | '+' | '-' | '||' | '&' | '|' | '<<' | '>>' | '->'
        | '->>' | '~' | '!~' | '@>' | '<@' | '&&' | '^@')
      | operators+=AT TIME ZONE
      ) term
    )*
  ;
term: sign* primary suffix*;
sign: '+' | '-' | '~';
suffix: '::' typeName | '.' (call | name) | '[' (low=expression (':' high=expression?)? | ':' high=expression?) ']';

primary
  : (NUMBER | STRING | BINARY | PARAMETER | NULL | TRUE | FALSE)                # literal
  | functionName zone? (STRING | HEX_NUMBER)                                    # typedLiteral
  | INTERVAL (intervalPart laterPart* | STRING)                               # intervalLiteral
  | ARRAY '(' subquery ')'                                                      # arrayQuery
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
arrayLiteral: ARRAY? '[' (expressionList comprehension?)? ']';
comprehension: FOR name (',' name)? IN (source=expression | '*' | '(' '*' ')') (IF filter=expression)?;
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
argument: star | lambda | (name (':=' | '=>'))? expression;
lambda: (LAMBDA name (',' name)* ':' | (name | nameList) LAMBDA_ARROW) expression;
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

// IDENTIFIER stands first and alone, as the generated parser tests for the other words one by one.
name: IDENTIFIER | plainName | operatorWord | constructWord | clauseWord;
functionName: IDENTIFIER | plainName | operatorWord | ARRAY;
bareAlias: IDENTIFIER | plainName | constructWord;

// Where only a name can stand, as after AS, a reserved word will do. The builder refuses what is not a word at all.
word: ~('(' | ')' | ',');

// A quoted name or a keyword. The rule lists what is not a plain name, so a new keyword is one.
plainName
  : ~(
      IDENTIFIER
    // Reserved words
    | ALL | AND | ARRAY | AS | BETWEEN | BOTH | CASE | DISTINCT | ELSE | EXCEPT | FALSE | FOR | FROM | GROUP | HAVING
    | IN | INTERSECT | INTO | IS | JOIN | LATERAL | LEADING | LIMIT | NOT | NULL | ON | OR | ORDER | QUALIFY | SELECT
    | TABLE | THEN | TRAILING | TRUE | UNION | USING | WHEN | WHERE | WITH
    // The words of the three rules below
    | ANTI | ASOF | COLLATE | CROSS | DIV | ESCAPE | FILTER | FULL | IGNORE | ILIKE | INNER | ISNULL | LEFT | LIKE
    | NATURAL | NOTNULL | OVER | PIVOT | POSITIONAL | REGEXP | RESPECT | RETURNING | RIGHT | RLIKE | SEMI | SET
    | SIMILAR | TABLESAMPLE | UNPIVOT | WITHIN | CUBE | POSITION | ROLLUP | VALUES | INTERVAL | SOME | ANY | ASC | CAST
    | DESC | END | EXISTS | FETCH | MINUS | OFFSET | OUTER | TO | TRY_CAST | WINDOW
    // Tokens that are not words
    | STRING | BINARY | NUMBER | HEX_NUMBER | DIGIT_WORD | PARAMETER | '(' | ')' | '[' | ']' | '{' | '}' | ',' | '.'
    | ';' | ':' | '::' | ':=' | '=>' | '!' | '=' | '==' | '<>' | '!=' | '<' | '<=' | '>' | '>=' | '<=>' | '+' | '-'
    | '~' | '!~' | '*' | '**' | '^' | '/' | '//' | '%' | '||' | '&' | '|' | '<<' | '>>' | '->' | '->>' | '@>' | '<@'
    | '&&' | '^@' | SPACE | SQL_COMMENT | UNCLOSED_STRING | UNCLOSED_NAME | UNCLOSED_COMMENT | STRAY | LAMBDA_ARROW
    )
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

// Keywords. To add one, add its line to this first group: it remains a name everywhere, except in the rules that ask
// for a bare IDENTIFIER, which are EXPLAIN's mode and Hive's storage clauses.

ABORT: 'ABORT';
ADD: 'ADD';
ALTER: 'ALTER';
ANALYZE: 'ANALYZE';
AT: 'AT';
BEGIN: 'BEGIN';
BY: 'BY';
CASCADE: 'CASCADE';
CHECK: 'CHECK';
CLUSTER: 'CLUSTER';
CLUSTERED: 'CLUSTERED';
COLUMN: 'COLUMN';
COLUMNS: 'COLUMNS';
COMMENT: 'COMMENT';
COMMIT: 'COMMIT';
COMPUTE: 'COMPUTE';
CONFLICT: 'CONFLICT';
CONSTRAINT: 'CONSTRAINT';
COPY: 'COPY';
CREATE: 'CREATE';
CURRENT: 'CURRENT';
DATA: 'DATA';
DATABASE: 'DATABASE';
DATABASES: 'DATABASES';
DEFAULT: 'DEFAULT';
DELETE: 'DELETE';
DESCRIBE: 'DESCRIBE';
DIRECTORIES: 'DIRECTORIES';
DIRECTORY: 'DIRECTORY';
DISABLE: 'DISABLE';
DISTRIBUTE: 'DISTRIBUTE';
DO: 'DO';
DROP: 'DROP';
ENABLE: 'ENABLE';
ENFORCED: 'ENFORCED';
EXCLUDE: 'EXCLUDE';
EXPLAIN: 'EXPLAIN';
EXPORT: 'EXPORT';
EXTENDED: 'EXTENDED';
EXTERNAL: 'EXTERNAL';
FIRST: 'FIRST';
FOLLOWING: 'FOLLOWING';
FOREIGN: 'FOREIGN';
FORMAT: 'FORMAT';
FORMATTED: 'FORMATTED';
GLOB: 'GLOB';
FUNCTION: 'FUNCTION';
GROUPING: 'GROUPING';
GROUPS: 'GROUPS';
IF: 'IF';
IMPORT: 'IMPORT';
INDEX: 'INDEX';
INPATH: 'INPATH';
INSERT: 'INSERT';
KEY: 'KEY';
LAMBDA: 'LAMBDA';
LAST: 'LAST';
LOAD: 'LOAD';
LOCAL: 'LOCAL';
LOCATION: 'LOCATION';
MACRO: 'MACRO';
MANAGED: 'MANAGED';
MANAGEDLOCATION: 'MANAGEDLOCATION';
MAP: 'MAP';
MATCHED: 'MATCHED';
MATERIALIZED: 'MATERIALIZED';
MERGE: 'MERGE';
MSCK: 'MSCK';
NAME: 'NAME';
NEXT: 'NEXT';
NO: 'NO';
NORELY: 'NORELY';
NOSCAN: 'NOSCAN';
NOTHING: 'NOTHING';
NOVALIDATE: 'NOVALIDATE';
NULLS: 'NULLS';
ONLY: 'ONLY';
ORDINALITY: 'ORDINALITY';
OTHERS: 'OTHERS';
OVERWRITE: 'OVERWRITE';
PARTITION: 'PARTITION';
PARTITIONED: 'PARTITIONED';
PARTITIONS: 'PARTITIONS';
PERCENT: 'PERCENT';
PIVOT_LONGER: 'PIVOT_LONGER';
PIVOT_WIDER: 'PIVOT_WIDER';
PRECEDING: 'PRECEDING';
PRECISION: 'PRECISION';
PRIMARY: 'PRIMARY';
PURGE: 'PURGE';
RANGE: 'RANGE';
READ: 'READ';
RECOVER: 'RECOVER';
RECURSIVE: 'RECURSIVE';
REFERENCES: 'REFERENCES';
RELY: 'RELY';
RENAME: 'RENAME';
REPAIR: 'REPAIR';
REPEATABLE: 'REPEATABLE';
REPLACE: 'REPLACE';
RESET: 'RESET';
RESTRICT: 'RESTRICT';
ROLLBACK: 'ROLLBACK';
ROW: 'ROW';
ROWS: 'ROWS';
SAMPLE: 'SAMPLE';
SCHEMA: 'SCHEMA';
SERDEPROPERTIES: 'SERDEPROPERTIES';
SETS: 'SETS';
SHOW: 'SHOW';
SKEWED: 'SKEWED';
SORT: 'SORT';
SORTED: 'SORTED';
SOURCE: 'SOURCE';
START: 'START';
STATISTICS: 'STATISTICS';
STORED: 'STORED';
STRUCT: 'STRUCT';
SUMMARIZE: 'SUMMARIZE';
SYNC: 'SYNC';
TARGET: 'TARGET';
TBLPROPERTIES: 'TBLPROPERTIES';
TEMP: 'TEMP';
TEMPORARY: 'TEMPORARY';
TIES: 'TIES';
TIME: 'TIME';
TRANSACTION: 'TRANSACTION';
TRANSACTIONAL: 'TRANSACTIONAL';
TRUNCATE: 'TRUNCATE';
TYPE: 'TYPE';
UNBOUNDED: 'UNBOUNDED';
UNIQUE: 'UNIQUE';
UNKNOWN: 'UNKNOWN';
UPDATE: 'UPDATE';
USE: 'USE';
VALIDATE: 'VALIDATE';
VARIABLE: 'VARIABLE';
VARYING: 'VARYING';
VIEW: 'VIEW';
WITHOUT: 'WITHOUT';
WORK: 'WORK';
WRITE: 'WRITE';
ZONE: 'ZONE';

UNIT
  : ( 'MICROSECOND' | 'MILLISECOND' | 'SECOND' | 'MINUTE' | 'HOUR' | 'DAY' | 'WEEK' | 'MONTH' | 'QUARTER' | 'YEAR'
    | 'DECADE' | 'CENTURY' | 'MILLENNIUM'
    ) 'S'?
  | 'CENTURIES'
  | 'MILLENNIA'
  ;

// Keywords that are names only in some places: operatorWord, constructWord and clauseWord

ANTI: 'ANTI';
ASOF: 'ASOF';
COLLATE: 'COLLATE';
CROSS: 'CROSS';
DIV: 'DIV';
ESCAPE: 'ESCAPE';
FILTER: 'FILTER';
FULL: 'FULL';
IGNORE: 'IGNORE';
ILIKE: 'ILIKE';
INNER: 'INNER';
ISNULL: 'ISNULL';
LEFT: 'LEFT';
LIKE: 'LIKE';
NATURAL: 'NATURAL';
NOTNULL: 'NOTNULL';
OVER: 'OVER';
PIVOT: 'PIVOT';
POSITIONAL: 'POSITIONAL';
REGEXP: 'REGEXP';
RESPECT: 'RESPECT';
RETURNING: 'RETURNING';
RIGHT: 'RIGHT';
RLIKE: 'RLIKE';
SEMI: 'SEMI';
SET: 'SET';
SIMILAR: 'SIMILAR';
TABLESAMPLE: 'TABLESAMPLE';
UNPIVOT: 'UNPIVOT';
WITHIN: 'WITHIN';

CUBE: 'CUBE';
POSITION: 'POSITION';
ROLLUP: 'ROLLUP';
VALUES: 'VALUES';
INTERVAL: 'INTERVAL';
SOME: 'SOME';

ANY: 'ANY';
ASC: 'ASC';
CAST: 'CAST';
DESC: 'DESC';
END: 'END';
EXISTS: 'EXISTS';
FETCH: 'FETCH';
MINUS: 'MINUS';
OFFSET: 'OFFSET';
OUTER: 'OUTER';
TO: 'TO';
TRY_CAST: 'TRY_CAST';
WINDOW: 'WINDOW';

// Reserved words

ALL: 'ALL';
AND: 'AND';
ARRAY: 'ARRAY';
AS: 'AS';
BETWEEN: 'BETWEEN';
BOTH: 'BOTH';
CASE: 'CASE';
DISTINCT: 'DISTINCT';
ELSE: 'ELSE';
EXCEPT: 'EXCEPT';
FALSE: 'FALSE';
FOR: 'FOR';
FROM: 'FROM';
GROUP: 'GROUP';
HAVING: 'HAVING';
IN: 'IN';
INTERSECT: 'INTERSECT';
INTO: 'INTO';
IS: 'IS';
JOIN: 'JOIN';
LATERAL: 'LATERAL';
LEADING: 'LEADING';
LIMIT: 'LIMIT';
NOT: 'NOT';
NULL: 'NULL';
ON: 'ON';
OR: 'OR';
ORDER: 'ORDER';
QUALIFY: 'QUALIFY';
SELECT: 'SELECT';
TABLE: 'TABLE';
THEN: 'THEN';
TRAILING: 'TRAILING';
TRUE: 'TRUE';
UNION: 'UNION';
USING: 'USING';
WHEN: 'WHEN';
WHERE: 'WHERE';
WITH: 'WITH';
