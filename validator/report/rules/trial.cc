#include "validator/report/rules/tables.h"

namespace assay {
namespace {

constexpr RuleInfo kRules[] = {
    {Rule::kTrialRun, Severity::kWarning,
     "With --trial, each backend that can run the model finishes a run in "
     "time.",
     "A backend that did not finish was not compared with the reference. "
     "Seeded inputs are made up, so a fault in them says nothing of the model.",
     "Supply inputs that the model is meant for, with --input NAME=FILE.npy."},
    {Rule::kTrialNonFinite, Severity::kWarning,
     "With --trial, no output holds a NaN or an infinity.",
     "They mostly come of damaged weights, an overflow, or inputs outside the "
     "range that the model expects.",
     "Look for NaN weights with --check-weights, and supply inputs that the "
     "model is meant for, with --input NAME=FILE.npy."},
    {Rule::kTrialDivergence, Severity::kWarning,
     "With --trial, each backend's outputs differ from the reference's by no "
     "more than rounding explains.",
     "A kernel, a driver or a device is wrong, and gives wrong answers without "
     "an error. The model itself is valid.",
     "Run the model on a backend that agrees, and report the operator with the "
     "output of `assay devices`."},
    {Rule::kDevicePerformance, Severity::kError,
     "An OpenCL device states at least one compute unit, one work-item in a "
     "group, some local and global memory, and a largest allocation that is "
     "above 0 and fits that memory.",
     "Work is sized and placed by these figures, so the device is listed but "
     "not used.",
     "Update the device's driver."},
    {Rule::kDeviceExtension, Severity::kError,
     "Each extension that an OpenCL device names is made of ASCII letters, "
     "digits and underscores, and does not start with a digit.",
     "The names are macros in every kernel, and tell which types the device "
     "has. A device that garbles them is listed but not used.",
     "Update the device's driver."},
};

}  // namespace

std::span<const RuleInfo> TrialRules() { return kRules; }

}  // namespace assay
