package data;

public class Numbers_fr extends Numbers {
    protected Object[][] getContents() { return new Object[][] {{"one", "un"}}; }
}
