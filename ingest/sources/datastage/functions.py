"""The Transformer's built-in functions. Any other is a routine, which may read data from elsewhere."""

_NAMES = """
CurrentDate CurrentTime CurrentTimeMS CurrentTimestamp CurrentTimestampMS DateFromComponents
DateFromDaysSince DateFromDaysSince2 DateFromJulianDay DateOffsetByComponents DateOffsetByDays DaysInMonth
DaysInYear DaysSinceFromDate DaysSinceFromDate2 HoursFromTime JulianDayFromDate MicroSecondsFromTime
MidnightSecondsFromTime MinutesFromTime MonthDayFromDate MonthFromDate NextWeekdayFromDate
NthWeekdayFromDate PreviousWeekdayFromDate SecondsFromTime SecondsSinceFromTimestamp
SecondsSinceFromTimestamp2 TimeDate TimeFromComponents TimeFromMidnightSeconds TimeOffsetByComponents
TimeOffsetBySeconds TimestampFromDateTime TimestampFromSecondsSince TimestampFromSecondsSince2
TimestampFromTime TimestampFromTime2 TimestampFromTimet TimestampOffsetByComponents
TimestampOffsetBySeconds TimetFromTimestamp WeekdayFromDate YeardayFromDate YearFromDate YearweekFromDate

BitAnd BitCompress BitExpand BitNot BitOr BitReset BitSet BitTest BitXOr SetBit

Abs Acos Asin Atan Atan2 Ceil Cos Cosh Div Exp Fabs Floor Ldexp Llabs Ln Log10 Max Min Mod Neg Pwr Rand
Random Sin Sinh Sqrt Srandom Tan Tanh AsDouble AsFloat AsInteger MantissaFromDecimal MantissaFromDFloat

HandleNull IsNotNull IsNull MakeNull NullToEmpty NullToValue NullToZero SetNull
RawLength RawNumAnd RawNumOr RawNumXor

AlNum Alpha Change CompactWhiteSpace Compare CompareNoCase CompareNum CompareNumNoCase Conversion Convert
Count Dcount DownCase DQuote EndsWith Ereplace Field FindReplace Fmt FmtDP Fold FoldDP Index Left Len
LenDP MatchField Num PadString Reverse Right Soundex Space SQuote StartsWith Str StrCmp StripWhiteSpace
Substrings Trim TrimB TrimF TrimLeadingTrailing UpCase UrlDecode UrlEncode

Char DateToDecimal DateToString DecimalToDate DecimalToDecimal DecimalToDFloat DecimalToString
DecimalToTime DecimalToTimestamp DFloatToDecimal DFloatToStringNoExp Int32ToString IsValid IsValidDate
IsValidDecimal IsValidTime IsValidTimestamp RawToString Seq SeqAt StringToDate StringToDecimal StringToRaw
StringToTime StringToTimestamp StringToUString TimestampToDate TimestampToDecimal TimestampToString
TimestampToTime TimeToDecimal TimeToString TimeToTimestamp UniChar UniSeq UStringToString

ElementAt ForceError GetEnvironment GetNumOfPartitions GetPartitionNum GetSavedInputRecord LastRow
LastRowInGroup NextSKChain NextSurrogateKey PrevSKChain PrintMessage PrintWarning SaveInputRecord
SendCustomInstanceReport SendCustomReport SetCustomMetadataInfo SetCustomSummaryInfo SetUserStatus

Ascii Byte Checksum Col1 Col2 CRC32 Date Dtx Ebcdic Exchange Extract FieldStore Fix Iconv Int Oconv Real
Rem Replace Rnd Status Sum Time Xtd
"""

BUILT_IN_FUNCTIONS = frozenset(_NAMES.lower().split())
