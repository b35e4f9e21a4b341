package drift

// remembered returns f, with each answer worked out once. It serves one goroutine.
func remembered[T any](f func(string) T) func(string) T {
	answers := map[string]T{}
	return func(text string) T {
		answer, ok := answers[text]
		if !ok {
			answer = f(text)
			answers[text] = answer
		}
		return answer
	}
}
