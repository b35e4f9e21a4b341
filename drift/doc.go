// Package drift holds what all engines share: the records of a scan, the
// [Engine] interface, the [Scanner] that runs engines, the [Rules] that ignore
// and rank drift, and the disclosure that keeps secrets out of a [Report].
//
// Four promises shape it:
//
//   - IN_SYNC means we looked. What was not read is NOT_CHECKED, with a [Reason].
//   - MODIFIED means a real change.
//   - A scan changes nothing.
//   - No secret leaves. A [Value] prints as withheld until disclosure allows it.
package drift
