package py

import (
	"math"
	"math/big"

	"pinch/internal/value"
)

func isNumber(v value.Value) bool {
	switch v.(type) {
	case value.Int, value.Float, value.Bool, value.BigInt:
		return true
	}
	return false
}

func zeroDivision(message string) error { return &Error{"ZeroDivisionError", message} }

func arithmetic(op Op, a, b value.Value) (value.Value, error) {
	if x, ok := a.(value.Int); ok {
		if y, ok := b.(value.Int); ok {
			if result, ok := smallArithmetic(op, x, y); ok {
				return result, nil
			}
		}
	}
	if x, ok := value.AsBig(a); ok {
		if y, ok := value.AsBig(b); ok && (op != Pow || y.Sign() >= 0) {
			return intArithmetic(op, x, y)
		}
	}
	x, err := numberAsFloat(a)
	if err != nil {
		return nil, err
	}
	y, err := numberAsFloat(b)
	if err != nil {
		return nil, err
	}
	result, err := floatArithmetic(op, x, y)
	return value.Float(result), err
}

// smallArithmetic is the quick way for what can neither overflow nor round differently from Go.
func smallArithmetic(op Op, x, y value.Int) (value.Int, bool) {
	if x != value.Int(int32(x)) || y != value.Int(int32(y)) {
		return 0, false
	}
	switch {
	case op == Add:
		return x + y, true
	case op == Sub:
		return x - y, true
	case op == Mul:
		return x * y, true
	case op == FloorDiv && x >= 0 && y > 0:
		return x / y, true
	case op == Mod && x >= 0 && y > 0:
		return x % y, true
	}
	return 0, false
}

func intArithmetic(op Op, x, y *big.Int) (value.Value, error) {
	z := new(big.Int)
	switch op {
	case Add:
		z.Add(x, y)
	case Sub:
		z.Sub(x, y)
	case Mul:
		z.Mul(x, y)
	case Div:
		return divideInts(x, y)
	case Pow:
		if x.BitLen() > 1 && (!y.IsInt64() || y.Int64() > int64(maxIntBits/(x.BitLen()-1))) {
			return nil, LimitError("an integer", maxIntBits, "bits")
		}
		z.Exp(x, y, nil)
	default:
		return floorDivideInts(op, x, y)
	}
	if z.BitLen() > maxIntBits {
		return nil, LimitError("an integer", maxIntBits, "bits")
	}
	return value.FromBig(z), nil
}

func divideInts(x, y *big.Int) (value.Value, error) {
	if y.Sign() == 0 {
		return nil, zeroDivision("division by zero")
	}
	quotient, _ := new(big.Rat).SetFrac(x, y).Float64()
	if math.IsInf(quotient, 0) {
		return nil, Errorf("OverflowError", "integer division result too large for a float")
	}
	if x.Sign() == 0 {
		quotient = math.Copysign(0, float64(y.Sign()))
	}
	return value.Float(quotient), nil
}

func floorDivideInts(op Op, x, y *big.Int) (value.Value, error) {
	if y.Sign() == 0 && op == Mod {
		return nil, zeroDivision("integer modulo by zero")
	} else if y.Sign() == 0 {
		return nil, zeroDivision("integer division or modulo by zero")
	}
	quotient, rest := new(big.Int).QuoRem(x, y, new(big.Int))
	if rest.Sign() != 0 && rest.Sign() != y.Sign() {
		quotient.Sub(quotient, big.NewInt(1))
		rest.Add(rest, y)
	}
	if op == Mod {
		return value.FromBig(rest), nil
	}
	return value.FromBig(quotient), nil
}

func floatArithmetic(op Op, x, y float64) (float64, error) {
	switch {
	case op == Add:
		return x + y, nil
	case op == Sub:
		return x - y, nil
	case op == Mul:
		return x * y, nil
	case op == Pow:
		return floatPower(x, y)
	case y == 0 && op == Div:
		return 0, zeroDivision("float division by zero")
	case y == 0 && op == FloorDiv:
		return 0, zeroDivision("float floor division by zero")
	case y == 0:
		return 0, zeroDivision("float modulo")
	case op == Div:
		return x / y, nil
	}
	rest := math.Mod(x, y)
	quotient := (x - rest) / y
	if rest == 0 {
		rest = math.Copysign(0, y)
	} else if (rest < 0) != (y < 0) {
		rest, quotient = rest+y, quotient-1
	}
	if op == Mod {
		return rest, nil
	} else if quotient == 0 {
		return math.Copysign(0, x/y), nil
	}
	if floor := math.Floor(quotient); quotient-floor <= 0.5 {
		return floor, nil
	}
	return math.Ceil(quotient), nil
}

func floatPower(x, y float64) (float64, error) {
	result := math.Pow(x, y)
	switch {
	case !isFinite(x) || !isFinite(y):
		return result, nil
	case x == 0 && y < 0:
		return 0, zeroDivision("0.0 cannot be raised to a negative power")
	case math.IsNaN(result):
		return 0, ValueError("a fractional power of a negative number is complex, which is not supported")
	case math.IsInf(result, 0):
		return 0, Errorf("OverflowError", "(34, 'Numerical result out of range')")
	case result != 0 && x != 0 && 2*y == math.Trunc(2*y) && math.Abs(y) <= 2048:
		return exactPower(x, y), nil
	}
	return result, nil
}

// exactPower rounds a whole or half power once, as C's pow does. Go's rounds at each step.
func exactPower(x, y float64) float64 {
	const precision = 256
	base, n := big.NewFloat(x).SetPrec(precision), int(math.Abs(y))
	if y != math.Trunc(y) {
		base, n = base.Sqrt(base), int(math.Abs(2*y))
	}
	product := big.NewFloat(1).SetPrec(precision)
	for ; n > 0; n >>= 1 {
		if n&1 == 1 {
			product.Mul(product, base)
		}
		base.Mul(base, base)
	}
	if y < 0 {
		product.Quo(big.NewFloat(1), product)
	}
	result, _ := product.Float64()
	return result
}

func isFinite(f float64) bool { return !math.IsInf(f, 0) && !math.IsNaN(f) }

// Sign is -v, or without minus +v.
func Sign(minus bool, v value.Value) (value.Value, error) {
	factor, symbol := value.Int(1), "+"
	if minus {
		factor, symbol = -1, "-"
	}
	if isNumber(v) {
		return arithmetic(Mul, v, factor)
	}
	if err := Present(v); err != nil {
		return nil, err
	}
	return nil, TypeError("bad operand type for unary %s: '%s'", symbol, value.TypeName(v))
}

// Abs is abs(v).
func Abs(v value.Value) (value.Value, error) {
	if n, ok := value.AsBig(v); ok {
		return value.FromBig(new(big.Int).Abs(n)), nil
	}
	if f, ok := v.(value.Float); ok {
		return value.Float(math.Abs(float64(f))), nil
	}
	return nil, TypeError("bad operand type for abs(): '%s'", value.TypeName(v))
}
