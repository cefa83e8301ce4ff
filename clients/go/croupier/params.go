package croupier

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// Param returns the parameter of this name, or the fallback if the bot was given none.
func Param[T bool | int | float64 | string](name string, fallback T) T {
	text, given := os.LookupEnv("CROUPIER_PARAM_" + strings.ToUpper(name))
	if !given {
		return fallback
	}
	if value, isText := any(text).(T); isText {
		return value
	}
	if json.Unmarshal([]byte(text), &fallback) != nil {
		panic(fmt.Sprintf("the parameter %s is %q, which is no %T", name, text, fallback))
	}
	return fallback
}
