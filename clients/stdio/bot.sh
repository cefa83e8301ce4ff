#!/bin/sh
# One turn comes in on each line, and one answer goes out. The moves are all legal, and come
# weakest first. Without --unbuffered, jq would keep its answers to itself.
# shellcheck disable=SC2016
exec jq --unbuffered --raw-output '
  .seat as $me
  | [.piles[] | select(.name == "hand" and .owner == $me) | .cards[][:1]] as $ranks
  | .moves
  | if .[-1].range and ($ranks | unique | length) == 1
    then .[-1] | "\(.text) \([2 * .range.least, .range.most] | min)"  # In poker, raise with a pair.
    elif .[0].text == "pass" or .[0].text == "fold"
    then (.[1] // .[0]).text              # Beat the pile as cheaply as possible, or else pass.
    else min_by(-(.cards | length)).text  # Lead as many cards as possible.
    end
'
