# arguments.awk EXCEPTIONS DECLARATIONS: prints calls_make, which calls each function that returns a code once for each of its pointers and
# handles, with NULL there, and once for each of its counts and indices, with -1. The other arguments are ordinary.
BEGIN {
  print "#include \"tests/robustness/arguments.h\"\n\nvoid calls_make(const Objects *objects) {"
}

FILENAME == ARGV[1] {
  if ($1 !~ /^#/) for (i = 2; i <= NF; i++) exceptions[$1 " " $i]
  next
}

/^CEED_EXTERN int / { calls_print($0) }

END { print "}" }

function is_handle(type) {
  if (type ~ /^Sumfact(Solver|Multigrid)$/) return 1
  return type ~ /^Ceed(Object|Vector|ElemRestriction|Basis|ContextFieldLabel|QFunction(Field|Context)?|Operator(Field|AssemblyData)?)?$/
}

function ordinary(name, type) {
  if (type == "CeedElemRestriction" && name ~ /Points/) return "objects->points"
  if (type == "CeedOperator" && name ~ /Composite/) return "objects->composite"
  if (type == "CeedQFunctionUser") return "objects->function"
  if (is_handle(type)) return "objects->a" type
  if (type == "const char *") return "\"u\""
  if (type == "FILE *") return "stdout"
  if (type == "CeedErrorHandler") return "CeedErrorStore"
  if (type == "CeedEvalMode") return "CEED_EVAL_INTERP"
  if (type == "CeedElemTopology") return "CEED_TOPOLOGY_LINE"
  if (type == "CeedTransposeMode") return "CEED_TRANSPOSE"
  if (type ~ /\*/) return "zeros()"
  return type ~ /^(CeedInt|CeedSize|size_t)$/ ? 1 : 0
}

function bad(type) {
  if (type ~ /\*/ || is_handle(type) || type == "CeedErrorHandler") return "NULL"
  return type ~ /^Ceed(Int|Size)$/ ? -1 : ""
}

function is_excepted(name, argument,    key, part) {
  for (key in exceptions) {
    split(key, part, " ")
    if (name ~ "^(" part[1] ")$" && (part[2] == argument || part[2] == "*")) return 1
  }
  return 0
}

function calls_print(text,    name, count, parameters, types, names, i, j, list) {
  sub(/^ *CEED_EXTERN +int +/, "", text)
  name = substr(text, 1, index(text, "(") - 1)
  text = substr(text, length(name) + 2)
  sub(/\).*/, "", text)
  count = split(text, parameters, ",")
  for (i = 1; i <= count; i++) {
    is_array = sub(/\[.*/, "", parameters[i])
    match(parameters[i], /[A-Za-z0-9_]+$/)
    names[i] = substr(parameters[i], RSTART)
    types[i] = substr(parameters[i], 1, RSTART - 1) (is_array ? "*" : "")
    gsub(/^ +| +$/, "", types[i])
  }
  for (i = 1; i <= count; i++) {
    if (bad(types[i]) == "" || is_excepted(name, names[i])) continue
    list = ""
    for (j = 1; j <= count; j++) list = list (j > 1 ? ", " : "") (j == i ? bad(types[j]) : ordinary(name, types[j]))
    printf "  test_note(\"%s of %s\");\n", names[i], name
    printf "  call_judge(objects, \"%s\", \"%s\", \"%s\", %s(%s));\n", name, names[i], bad(types[i]), name, list
  }
}
