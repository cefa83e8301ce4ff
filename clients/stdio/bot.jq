# One turn comes in on each line, and one answer goes out. The moves are all legal, and come
# weakest first.
.moves
| if .[0].text == "pass" or .[0].text == "fold"
  then (.[1] // .[0]).text              # Stay in as cheaply as possible, or else pass.
  else min_by(-(.cards | length)).text  # Lead as many cards as possible.
  end
