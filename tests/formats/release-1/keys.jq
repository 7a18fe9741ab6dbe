# Prints the path and the type of each value in a document, and the value itself where programs
# match on it. A key that is the path of a merged campaign becomes `*`.
def is_matched_on: IN("format", "outcome", "fault", "refusal", "kind", "signature", "status");

paths as $path
| getpath($path) as $value
| [
    $path
    | to_entries[]
    | if .value | type == "number" then "[]"
      elif .key == 1 and ($path[0] | IN("merged", "merged_hits")) then ".*"
      else ".\(.value)"
      end
  ]
| join("")
| if $path[-1] | is_matched_on then "\(.) = \($value | tojson)" else "\(.) \($value | type)" end
