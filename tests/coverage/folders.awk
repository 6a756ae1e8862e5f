# Adds up gcov's summaries, each of which is "File 'PATH'" and then "Lines executed:SHARE% of COUNT".
/^File / { split($2, path, /['\/]/) }

/^Lines executed/ && path[2] == "lib" {
  split($2, share, /[:%]/)
  lines["lib/" path[3]] += $4
  lines["lib"] += $4
  run["lib/" path[3]] += $4 * share[2] / 100
  run["lib"] += $4 * share[2] / 100
  delete path
}

END {
  for (folder in lines)
    printf "%-12s %5.1f%% of %d lines\n", folder, 100 * run[folder] / lines[folder], lines[folder]
}
